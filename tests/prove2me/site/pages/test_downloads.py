import io
import zipfile

import pytest

from tests.documents import Document
from tests.theorems.factories import make_proof, make_theorem


@pytest.mark.parametrize("kind", ["workspace", "certificate"])
def test_the_page_links_to_what_the_api_gives_and_its_address_works_in_a_browser(visit, api, user, kind):
    theorem = make_theorem()
    make_proof(theorem)
    path = f"/theorems/{theorem.pk}/{kind}"
    assert path in Document(visit().get(f"/theorems/{theorem.pk}").text).values("href")
    replies = [api(user).get(path), visit(user).get(path), visit(user).get(f"/api/v1{path}", follow=True)]
    (files,) = {tuple(zipfile.ZipFile(io.BytesIO(reply.content)).namelist()) for reply in replies}
    assert any(name.endswith("README.md") for name in files)
    assert api().get(path).status_code == 401


def test_an_open_theorem_offers_no_certificate(visit):
    assert "/certificate" not in visit().get(f"/theorems/{make_theorem().pk}").text
