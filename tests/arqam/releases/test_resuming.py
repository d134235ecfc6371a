"""A download that broke off goes on where it stopped."""

import hashlib

from arqam.releases import building
from tests.cast import Visitor, approve


def test_a_release_is_sent_from_any_byte_unless_it_is_another_file(vowels, reviewer, researcher):
    approve(reviewer, Visitor(vowels).record())
    building.build((release := building.request(vowels, "kaldi", denoised=False, mfcc=False)).pk)
    release.refresh_from_db()
    url = f"/releases/{release.pk}/download/"
    response = researcher.get(url)
    whole = response.getvalue()
    assert (hashlib.sha256(whole).hexdigest(), response["Content-Length"]) == (release.sha256, str(len(whole)))

    rest = researcher.get(url, headers={"Range": "bytes=1000-", "If-Range": response["ETag"]})
    assert (rest.status_code, rest.getvalue()) == (206, whole[1000:])
    assert rest["Content-Range"] == f"bytes 1000-{len(whole) - 1}/{len(whole)}"
    assert researcher.get(url, headers={"Range": "bytes=10-19"}).getvalue() == whole[10:20]
    assert researcher.get(url, headers={"Range": "bytes=1000-", "If-Range": '"another"'}).getvalue() == whole
    assert researcher.get(url, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416
    assert researcher.head(url)["Content-Length"] == str(len(whole))
