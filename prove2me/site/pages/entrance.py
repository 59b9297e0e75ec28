"""Registering, confirming, logging in and out, and resetting a password."""

from http import HTTPStatus
from typing import Any, TypedDict

from django import forms
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.decorators import method_decorator
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.debug import sensitive_post_parameters

from prove2me.accounts import credentials, recovery, registration
from prove2me.accounts.api import schemas
from prove2me.accounts.api.views import client_of
from prove2me.accounts.models import User
from prove2me.site.pages.held import Held
from prove2me.site.pages.views import FormPage, PageView

NEW_PASSWORD_HELP = f"At least {schemas.MIN_PASSWORD} characters."


def _password(autocomplete: str, **options: Any) -> forms.CharField:
    return forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": autocomplete}), **options)


class EmailForm(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput({"autocomplete": "email"}))


class RegisterForm(EmailForm):
    username = forms.CharField(
        help_text="Shown beside your work. Your address is not.", widget=forms.TextInput({"autocomplete": "nickname"})
    )
    password = _password("new-password", help_text=NEW_PASSWORD_HELP)


class ConfirmForm(EmailForm):
    code = forms.CharField(widget=forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric"}))
    password = _password("new-password", required=False, help_text=NEW_PASSWORD_HELP)


class LoginForm(EmailForm):
    password = _password("current-password")


class NewPasswordForm(forms.Form):
    password = _password("new-password", label="New password", help_text=NEW_PASSWORD_HELP)


class NewPassword(TypedDict):
    password: schemas.Password


@method_decorator(sensitive_post_parameters(), name="dispatch")
class EntrancePage(FormPage):
    def needs_login(self) -> bool:
        return False

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        return self.show(form=form, status=status, mail_is_logged="console" in settings.EMAIL_BACKEND)

    def start_session(self, user: User) -> None:
        self.request.session.clear_expired()
        auth.login(self.request, user, "django.contrib.auth.backends.ModelBackend")


def _to_confirmation(email: str) -> HttpResponse:
    return redirect(reverse("confirm", query={"email": email}))


class RegisterPage(EntrancePage):
    template, form, schema = "entrance/register", RegisterForm, schemas.RegisterBody

    def submit(self, **values: Any) -> HttpResponse:
        registration.register(**values, client=client_of(self.request))
        return _to_confirmation(values["email"])


class ConfirmPage(EntrancePage):
    template, form, schema = "entrance/confirm", ConfirmForm, schemas.ConfirmBody

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        # Only a contested registration needs it, which a first try finds out.
        if status != HTTPStatus.CONFLICT and "password" not in form.data:
            del form.fields["password"]
        return super().show_form(form, status)

    def submit(self, **values: Any) -> HttpResponse:
        self.start_session(registration.confirm(**values, client=client_of(self.request)))
        return self.done("Your address is confirmed. Welcome!", "keys")


class ResendPage(EntrancePage):
    template, form, schema = "entrance/resend", EmailForm, schemas.EmailBody

    def submit(self, **values: Any) -> HttpResponse:
        registration.resend_code(**values, client=client_of(self.request))
        return _to_confirmation(values["email"])


class LoginPage(EntrancePage):
    template, form, schema = "entrance/login", LoginForm, schemas.LoginBody

    @classmethod
    def holding(cls, request: HttpRequest, held: Held) -> HttpResponse:
        response = cls(request=request).show(form=LoginForm(), held=held, status=403)
        add_never_cache_headers(response)
        return response

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        return self.show(form=form, status=status, held=Held.carried_by(self.request))

    def submit(self, **values: Any) -> HttpResponse:
        self.start_session(credentials.identify(**values, client=client_of(self.request)))
        if held := Held.carried_by(self.request):
            return held.offer(self.request)
        wanted = self.request.GET.get("next", "")
        is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
        return redirect(wanted if is_ours else "home")


class ResetRequestPage(EntrancePage):
    template, form, schema = "entrance/reset_request", EmailForm, schemas.EmailBody

    def submit(self, **values: Any) -> HttpResponse:
        recovery.request_reset(**values, client=client_of(self.request))
        return self.done("We have sent you an email. The link in it lasts an hour.", "login")


class ResetPage(EntrancePage):
    template, form, schema = "entrance/reset", NewPasswordForm, NewPassword

    def show_form(self, form: forms.Form, status: int = 200) -> HttpResponse:
        recovery.access_reset(**self.kwargs)
        return super().show_form(form, status)

    def submit(self, **values: Any) -> HttpResponse:
        recovery.reset_password(**self.kwargs, **values)
        return self.done("Your password is changed. Log in with the new one.", "login")


class Logout(PageView):
    def needs_login(self) -> bool:
        return False

    def post(self, request: HttpRequest) -> HttpResponse:
        auth.logout(request)
        return redirect("home")
