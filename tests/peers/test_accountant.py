"""A real ledger against Google's dp-accounting. Run it with -s to see each difference."""

import math
import subprocess

import dp_accounting as peer
import numpy as np
import pytest
from dp_accounting import pld, rdp
from scipy.optimize import minimize_scalar

CLOSE = 1e-6  # Relative. The ledger counts ρ in steps of 1e-12.
DELTAS = [1e-3, 1e-6, 1e-8, 1e-12]
HISTORIES = {
    "one small Gaussian": [("gaussian", 1e-6)],
    "one large Gaussian": [("gaussian", 20)],
    "many Gaussians": [("gaussian", 0.0004)] * 40,
    "one Laplace": [("laplace", 1)],
    "many small Laplaces": [("laplace", 0.0123457)] * 40,
    "both": [("laplace", 0.1), ("gaussian", 0.017), ("laplace", 0.5), ("gaussian", 0.3), ("laplace", 0.003)],
}


@pytest.fixture
def ledger(hanse, tmp_path):
    """The ρ that the budget allows, and the ε spent after each answer that the bank gave."""

    def run(budget, delta, history=()):
        command = [hanse.path.parent / "tests" / "account", tmp_path, budget, delta, *(f"{m}:{c}" for m, c in history)]
        rho, *spent = map(float, subprocess.check_output(map(str, command), text=True).split())
        return rho, spent

    return run


def epsilon_of(event, delta):
    """The peer's Rényi accountant at its best order. It takes a list of orders, and a coarse one would overstate ε."""

    def at(power):
        return rdp.RdpAccountant([1.0101 + math.exp(power)]).compose(event).get_epsilon(delta)

    return minimize_scalar(at, bounds=(-6, 14), options={"xatol": 1e-9}).fun


def as_charged(history):
    return peer.ComposedDpEvent([peer.ZCDpEvent(c if m == "gaussian" else c**2 / 2) for m, c in history])


def as_drawn(history):
    """The noise itself, for a sensitivity of one."""
    events = [
        peer.GaussianDpEvent((2 * c) ** -0.5) if m == "gaussian" else peer.LaplaceDpEvent(1 / c) for m, c in history
    ]
    return peer.ComposedDpEvent([peer.SelfComposedDpEvent(one, events.count(one)) for one in dict.fromkeys(events)])


def true_epsilon(history, delta):
    """From the distribution of the privacy loss, which is tight up to its grid."""
    grid = 1e-3 * math.sqrt(sum(c if m == "gaussian" else c**2 for m, c in history))
    return pld.PLDAccountant(value_discretization_interval=grid).compose(as_drawn(history)).get_epsilon(delta)


@pytest.mark.parametrize("delta", DELTAS)
@pytest.mark.parametrize("epsilon", [0.1, 0.5, 1, 2, 8, 50])
def test_a_budget_becomes_the_rho_that_the_peer_turns_back_into_it(ledger, epsilon, delta):
    back = epsilon_of(peer.ZCDpEvent(ledger(epsilon, delta)[0]), delta)
    print(f"ε {epsilon}, δ {delta}: {epsilon / back - 1:.2g} above the peer")
    assert back <= epsilon <= back * (1 + CLOSE)


@pytest.mark.parametrize("delta", DELTAS)
@pytest.mark.parametrize("name", HISTORIES)
def test_spending_is_the_peers_and_never_less(ledger, name, delta):
    history = HISTORIES[name]
    spent = np.array(ledger(1000, delta, history)[1])
    expected = np.array([epsilon_of(as_charged(history[: end + 1]), delta) for end in range(len(history))])
    tight = true_epsilon(history, delta)
    print(f"{name}, δ {delta}: {max(spent - expected):.2g} above the peer, ε {spent[-1]:.4g} for a true {tight:.4g}")
    assert all(expected <= spent)
    np.testing.assert_allclose(spent, expected, rtol=CLOSE)
    assert tight <= spent[-1]


@pytest.mark.parametrize("name", ["one Laplace", "many small Laplaces"])
def test_without_delta_epsilons_add_up_to_no_less_than_the_peers(ledger, name):
    history = HISTORIES[name]
    spent = ledger(1000, 0, history)[1][-1]
    assert spent == pytest.approx(sum(cost for _, cost in history), rel=1e-12)
    assert rdp.RdpAccountant([1e9]).compose(as_drawn(history)).rdp[0] == pytest.approx(spent, rel=CLOSE)


def test_the_ledger_refuses_the_first_answer_that_the_peer_puts_past_the_budget(ledger):
    history = [("gaussian", 0.001), ("laplace", 0.03)] * 20
    answered = len(ledger(1, 1e-8, history)[1])
    assert epsilon_of(as_charged(history[:answered]), 1e-8) <= 1 < epsilon_of(as_charged(history[: answered + 1]), 1e-8)
