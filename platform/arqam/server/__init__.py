"""Between the network and Django, and the processes of `arqam serve`."""
