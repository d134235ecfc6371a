"""One module for each resource: its serializers, then its views."""
