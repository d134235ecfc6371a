from pathlib import Path

# For a subprocess, as in `Instance(folder, **simulated_gpu.ENVIRONMENT)`.
ENVIRONMENT = {"PYTHONPATH": str(Path(__file__).parent)}
