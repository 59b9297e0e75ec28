from tests.permissions import ANYONE, LOGGED_IN, Row

ROWS = [
    Row("GET /health", ANYONE),
    Row("GET /schema", ANYONE),
    Row("GET /docs", ANYONE),
    Row("GET /users", LOGGED_IN),
    Row("GET /users/{owner.pk}", LOGGED_IN),
]
