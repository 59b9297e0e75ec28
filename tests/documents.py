from html.parser import HTMLParser


class Document(HTMLParser):
    """What a browser would make of some HTML: `elements` are pairs of a tag and its attributes."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def tags(self):
        return {tag for tag, _ in self.elements}

    @property
    def attributes(self):
        return [pair for _, attributes in self.elements for pair in attributes.items()]

    def values(self, name):
        return [value for key, value in self.attributes if key == name]

    @property
    def hidden_fields(self):
        """What its forms send without being filled in."""
        return {field["name"]: field["value"] for _, field in self.elements if field.get("type") == "hidden"}
