"""flower_rounds.py server PORT CLIENTS SIZES | client PORT: Flower's side of pilot_figures.py.

It uses Flower's fastest mode, start_server and start_client, with no TLS, no evaluation and clients that compute
nothing. SIZES lists how many 64-bit numbers go each way in each round. The server prints each round's seconds.
"""

import itertools
import json
import sys
import time
from typing import Any

import flwr
import numpy as np

WARM_UP = 3


class Echo(flwr.client.NumPyClient):  # type: ignore[misc]
    def fit(self, parameters: Any, config: Any) -> tuple[Any, int, dict[str, Any]]:
        return parameters, 1, {}


def payload(size: int) -> Any:
    return flwr.common.ndarrays_to_parameters([np.ones(size)])


def serve(address: str, clients: int, sizes: list[int]) -> None:
    payloads = [payload(size) for size in [1] * WARM_UP + sizes + [1]]
    starts = []

    class Timed(flwr.server.strategy.FedAvg):  # type: ignore[misc]
        def configure_fit(self, server_round: int, parameters: Any, client_manager: Any) -> Any:
            starts.append(time.perf_counter())
            return super().configure_fit(server_round, payloads[server_round - 1], client_manager)

    strategy = Timed(
        fraction_evaluate=0, min_fit_clients=clients, min_available_clients=clients, initial_parameters=payload(1)
    )
    flwr.server.start_server(server_address=address, config=flwr.server.ServerConfig(len(payloads)), strategy=strategy)
    print(json.dumps([later - earlier for earlier, later in itertools.pairwise(starts[WARM_UP:])]))


def main() -> None:
    role, port, *rest = sys.argv[1:]
    address = f"127.0.0.1:{port}"
    if role == "server":
        serve(address, int(rest[0]), json.loads(rest[1]))
    else:
        flwr.client.start_client(server_address=address, client=Echo().to_client(), insecure=True)


if __name__ == "__main__":
    main()
