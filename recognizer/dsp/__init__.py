"""Signal processing: spectra, activity, denoising, quality and fingerprints."""
