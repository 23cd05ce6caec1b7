"""Where the Wi-Fi and the broker are: a file, which Bluetooth set-up also writes."""

import json
import os

from tendon import jsonfile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tendon.jsonfile import Object

FILE = "settings.json"
FORMAT = 1
_TEXTS = ("ssid", "wifi_password", "broker", "username", "password", "ca")


class Settings:
    def __init__(self, spec: "Object") -> None:
        if spec.get("format", FORMAT) != FORMAT:
            raise ValueError("they are in a newer format; flash newer firmware")
        jsonfile.only(spec, _TEXTS + ("format",))
        for key in _TEXTS:
            if not isinstance(spec.get(key, ""), str):
                raise ValueError(f"{key} must be text, in quotes")
        self._spec = spec
        self.ssid: str = spec.get("ssid", "")
        self.wifi_password: str = spec.get("wifi_password", "")
        self.username: str = spec.get("username", "")
        self.password: str = spec.get("password", "")
        self.ca: str = spec.get("ca", "")

        scheme, _, address = spec.get("broker", "").partition("://")
        self.host, _, port = address.rstrip("/").partition(":")
        self.tls = scheme in ("mqtts", "ssl", "tls")
        if not (self.tls or scheme in ("mqtt", "tcp")) or not self.host or port and not port.isdigit():
            raise ValueError("broker must look like mqtt://host:1883 or mqtts://host:8883")
        self.port = int(port) if port else 8883 if self.tls else 1883
        if not self.ssid:
            raise ValueError("ssid is missing")
        if self.tls and not self.ca:
            raise ValueError("mqtts needs ca, the PEM certificate that the broker's is signed by")

    def save(self) -> None:
        """A power cut leaves the old settings or the new."""
        self._spec["format"] = FORMAT
        with open(FILE + ".new", "w") as file:
            json.dump(self._spec, file)
        os.rename(FILE + ".new", FILE)


def load() -> "Settings | None":
    try:
        return Settings(jsonfile.read(FILE))
    except OSError:
        print("not set up: there is no", FILE)
    except ValueError as error:
        print(f"not set up: {FILE}: {error}")
    return None
