from tests.permissions import ANYONE, Row

ROWS = [
    Row("GET /health", ANYONE),
]
