"""A receipt as a picture, to keep in a phone's album or to photograph at a kiosk."""

import io

import segno
from flask import Blueprint, Response, request, url_for

from kesheng.feedback.receipts import read_receipt
from kesheng.web.addresses import url_for_phones
from kesheng.web.context import database, settings

blueprint = Blueprint("receipts", __name__)


@blueprint.get("/receipts/<receipt>/picture.png")
def picture(receipt: str) -> Response:
    """It is a PNG with an address of its own, since that is what a long press can save."""
    read_receipt(database(), settings(), receipt)  # or it would draw anyone's words
    origin = url_for_phones() or request.host_url.rstrip("/")
    link = origin + url_for("pages.student.my_comments", _anchor=f"receipt={receipt}")
    png = io.BytesIO()
    segno.make_qr(link, error="m").save(png, kind="png", scale=10)
    return Response(png.getvalue(), mimetype="image/png")
