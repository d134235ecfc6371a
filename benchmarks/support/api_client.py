"""A light client of a running instance's API."""

import http.client
import json

from urllib3 import encode_multipart_formdata


def new_key(instance):
    return instance.output("create_api_key", "load", "--scope", "all").strip()


class ApiClient:
    """A client of the API. Lighter than `requests`, which would take as much of the processor as the server."""

    def __init__(self, instance, key):
        self.port = int(instance.address.rpartition(":")[2])
        self.key = key
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def call(self, path, form=None):
        body, kind = encode_multipart_formdata(form) if form else (None, "text/plain")
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": kind}
        self.connection.request("POST" if form else "GET", f"/api/v1/{path}", body, headers)
        response = self.connection.getresponse()
        return response.status, json.loads(response.read())
