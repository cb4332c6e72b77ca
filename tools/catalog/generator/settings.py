"""What each provider needs in order to plan with no cloud behind it."""

from pathlib import Path

from .objects import Object, empty
from .schema import Block
from .stub import GUID, Stub

# Arguments that fall back on the provider's configuration. The first value of each is the one configured.
PLACES: dict[str, dict[str, list[str]]] = {
    "aws": {"region": ["us-east-1", "us-west-2"]},
    "azurerm": {"location": ["westeurope", "eastus"]},
    "google": {
        "project": ["probe-project", "probe-other"],
        "region": ["us-central1", "us-east1"],
        "zone": ["us-central1-a", "us-central1-b"],
    },
}


def made_up_id(provider: str) -> str:
    """The `id` of a made-up state. The time provider parses it."""
    return "2041-01-01T00:00:00Z" if provider == "time" else "probeid"


def environment(provider: str, stub: Stub, home: Path) -> dict[str, str]:
    """The whole environment of the provider's process: it inherits no credentials, and every route ends at the stub."""
    routes = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "AWS_ENDPOINT_URL"], f"http://{stub.host}")
    logs = dict.fromkeys(["TF_LOG_SDK", "TF_LOG_PROVIDER", f"TF_LOG_PROVIDER_{provider.upper()}"], "off")
    return {
        **routes,
        **logs,
        "AWS_EC2_METADATA_DISABLED": "true",
        "ARM_PROVIDER_ENHANCED_VALIDATION": "false",
        "GCE_METADATA_HOST": stub.host,
        "SSL_CERT_FILE": str(stub.certificate),
        "HOME": str(home),
        "TMPDIR": str(home),
        # Calls come one at a time and make much garbage.
        "GOMAXPROCS": "1",
        "GOGC": "250",
    }


def configuration(provider: str, schema: Block, stub: Stub) -> Object:
    """The `provider` block. Settings that this major version lacks are left out."""
    blank = empty(schema)
    return blank | {name: value for name, value in _settings(provider, schema, stub).items() if name in blank}


def _settings(provider: str, schema: Block, stub: Stub) -> Object:
    places = {name: values[0] for name, values in PLACES.get(provider, {}).items()}
    if provider == "aws":
        return places | {
            "access_key": "dummy",
            "secret_key": "dummy",
            "max_retries": 1,
            "skip_credentials_validation": True,
            "skip_metadata_api_check": "true",
            "skip_region_validation": True,
            "skip_requesting_account_id": True,
            # Version 4 does not read AWS_ENDPOINT_URL.
            "endpoints": [empty(schema.blocks["endpoints"]) | {"dynamodb": f"http://{stub.host}"}],
        }
    if provider == "google":
        endpoints = [name for name in schema.attributes if name.endswith("_custom_endpoint")]
        return places | dict.fromkeys(endpoints, f"http://{stub.host}/v1/") | {"access_token": "dummy"}
    if provider == "azurerm":
        is_recent = "resource_provider_registrations" in schema.attributes
        return {
            **dict.fromkeys(["client_id", "subscription_id", "tenant_id"], GUID),
            **dict.fromkeys(["use_cli", "use_msi", "use_oidc"], False),
            **({"resource_provider_registrations": "none"} if is_recent else {"skip_provider_registration": True}),
            "client_secret": "dummy",
            "features": [empty(schema.blocks["features"])],
            "metadata_host": stub.tls_host,
        }
    return {}
