"""A page's links and forms, as a browser would use them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin, urlsplit


@dataclass
class Form:
    """`values` are those that it sends untouched."""

    method: str
    action: str
    values: dict = field(default_factory=dict)

    @property
    def address(self):
        """A GET form replaces the query of its action."""
        return self.action if self.method == "post" else f"{urlsplit(self.action).path}?{urlencode(self.values)}"

    def send(self, client, *, follow=True, **changes):
        return client.post(self.action, self.values | changes, follow=follow)


class Page(HTMLParser):
    """Leaves out the links by which another campaign is chosen."""

    def __init__(self, client, address):
        super().__init__()
        self.address = address
        self.links = []
        self.forms = []
        self._choosing_a_campaign = False
        self._field = None
        self.response = client.get(address)
        if self.response.get("Content-Type", "").startswith("text/html"):
            self.feed(self.response.text)

    def form(self, path, having="once"):
        return next(one for one in self.forms if urlsplit(one.action).path == path and having in one.values)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "nav":
            self._choosing_a_campaign = given.get("aria-label") == "Campaigns"
        elif tag == "a" and not self._choosing_a_campaign:
            self.links.append(urljoin(self.address, given["href"]))
        elif tag == "form":
            self.forms.append(Form(given.get("method", "get"), urljoin(self.address, given.get("action", ""))))
        elif self.forms and "disabled" not in given:
            self._read_field(tag, given)

    def _read_field(self, tag, given):
        values = self.forms[-1].values
        if tag == "option" and "value" in given and self._field:
            if "selected" in given or self._field not in values:
                values[self._field] = given["value"]
        elif "name" not in given:
            return
        elif tag in ("select", "textarea"):
            self._field = given["name"]
        elif tag == "input" and (given.get("type") not in ("checkbox", "radio") or "checked" in given):
            values[given["name"]] = given.get("value", "on" if "checked" in given else "")

    def handle_data(self, text):
        if self._field and self.lasttag == "textarea":
            self.forms[-1].values[self._field] = text.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag == "nav":
            self._choosing_a_campaign = False
        elif tag in ("select", "textarea"):
            self._field = None
