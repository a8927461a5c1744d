"""What django-cas-server imports once it is set up: its addresses and its users."""

from cas_server.auth import AuthUser
from django.urls import include, path

from tests.providers import PASSWORD

urlpatterns = [path("authserver/", include("cas_server.urls", namespace="cas_server"))]


class Anyone(AuthUser):
    def test_password(self, password):
        return password == PASSWORD

    def attributs(self):
        return {"staffNumber": self.username.removeprefix("alias-of-")}
