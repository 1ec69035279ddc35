"""Connects to a node, with TLS if there is a folder from `koalition certs issue`."""

from pathlib import Path

import grpc


def connect(address: str, certs: str = "") -> grpc.Channel:
    options = [("grpc.enable_http_proxy", 0), ("grpc.keepalive_time_ms", 10_000)]
    if not certs:
        return grpc.insecure_channel(address, options)
    tls = grpc.ssl_channel_credentials(
        *(Path(certs, name).read_bytes() for name in ("authority.pem", "node.key", "node.pem"))
    )
    # Certificates name roles, not addresses.
    return grpc.secure_channel(address, tls, [*options, ("grpc.ssl_target_name_override", "node.koalition")])
