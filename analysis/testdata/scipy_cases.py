"""Writes scipy_cases.json: inputs for estimate and reduce, with the answers that
NumPy, SciPy and scikit-learn give. Run it in this directory."""
import json

import numpy as np
import scipy
import sklearn
from scipy import linalg, optimize, signal, special
from sklearn.linear_model import orthogonal_mp

rng = np.random.default_rng(80211)
cases = {}


def gaussian(*shape):
    return np.round(rng.normal(size=shape) + 1j * rng.normal(size=shape), 3)


def store(name, **arrays):
    cases[name] = {}
    for key, value in arrays.items():
        m = np.atleast_2d(np.asarray(value, complex))
        cases[name][key] = {"rows": m.shape[0], "re": m.real.ravel().tolist(), "im": m.imag.ravel().tolist()}


a, y = gaussian(12, 5), gaussian(12)
store("least squares", a=a, y=y, x=linalg.lstsq(a, y)[0])

for name, shape in ("ridge tall", (12, 5)), ("ridge wide", (5, 9)):
    a, y, prior = gaussian(*shape), gaussian(shape[0]), rng.uniform(0.1, 2, shape[1])
    stacked = np.vstack([a, np.diag(np.sqrt(0.3 / prior))])
    store(name, a=a, y=y, prior=prior, x=linalg.lstsq(stacked, np.append(y, 0 * prior))[0])

for name, shape in ("nnls tall", (20, 10)), ("nnls wide", (10, 14)):
    a, y = np.abs(gaussian(*shape).real), np.abs(gaussian(shape[0]).real)
    store(name, a=a, y=y, x=optimize.nnls(a, y)[0])

a, y = gaussian(60, 3), gaussian(60)
weight = np.sqrt(0.9 ** np.arange(59, -1, -1))
store("rls", a=a, y=y, x=linalg.lstsq(a * weight[:, None], y * weight)[0])

x = np.round(signal.lfilter([1], [1, -0.9 - 0.5j, 0.3j], gaussian(150)), 3)
c = linalg.lstsq(np.column_stack([x[1:-1], x[:-2]]), x[2:])[0]
variance = np.mean(np.abs(signal.lfilter(np.append(1, -c), 1, x)[2:]) ** 2)
store("ar", x=x, c=c, spectrum=variance * np.abs(signal.freqz(1, np.append(1, -c), 16, whole=True)[1]) ** 2)

a = gaussian(12, 24).real
a /= linalg.norm(a, axis=0)
y = a[:, [3, 11, 20]] @ [2, -1.5, 1] + 0.05 * gaussian(12).real
store("omp", a=a, y=y, x=orthogonal_mp(a, y, n_nonzero_coefs=4))

y = np.vander([0.95 * np.exp(0.4j), np.exp(-1.1j), 0.8], 24, increasing=True).T @ [1, 1j, 2] + 0.01 * gaussian(24)
u = linalg.svd(linalg.hankel(y[:13], y[12:]))[0][:, :3]
store("pencil", y=y, poles=np.sort_complex(linalg.eigvals(linalg.pinv(u[:-1]) @ u[1:])))

x = np.sort(np.round(rng.uniform(-10, 10, 20), 2))
y = np.exp(1j * np.outer(x, [0.3, 0.5])) @ [1, 0.7j] + 0.05 * gaussian(20)


def misfit(p):
    r = y - np.exp(1j * np.outer(x, p[:2])) @ (p[2:4] + 1j * p[4:])
    return np.append(r.real, r.imag)


best = optimize.least_squares(misfit, [0.3, 0.5, 1, 0, 0, 0.7], jac="3-point", xtol=1e-14, ftol=1e-14)
covariance = linalg.inv(best.jac.T @ best.jac) * 2 * best.cost / (40 - 6)
store("tones", x=x, y=y, frequencies=best.x[:2], covariance=covariance[:2, :2])

rows = np.round(gaussian(80, 2) @ gaussian(2, 6) + 0.1 * gaussian(80, 6) + 3, 3)
mean = rows.mean(axis=0)
_, s, vh = linalg.svd(rows - mean, full_matrices=False)
store("pca", rows=rows, variances=s**2 / 80, denoised=mean + (rows[0] - mean) @ vh[:2].conj().T @ vh[:2])

A, B, C = gaussian(7, 7), gaussian(7, 1), gaussian(1, 7)
A *= 0.9 / max(abs(linalg.eigvals(A)))
P = linalg.solve_discrete_lyapunov(A, B @ B.conj().T)
Q = linalg.solve_discrete_lyapunov(A.conj().T, C.conj().T @ C)
squares, T = linalg.eig(P @ Q)
T = T[:, np.argsort(-squares.real)]
left, right = linalg.inv(T)[:3], T[:, :3]
small = left @ A @ right, left @ B, C @ right


def response(system, w):
    a, b, c = system
    return (c @ linalg.solve(np.exp(1j * w) * np.eye(len(a)) - a, b)).item()


def closeness(w):
    return -abs(response((A, B, C), w) - response(small, w))


start = min(np.linspace(0, 2 * np.pi, 2000), key=closeness)
peak = optimize.minimize_scalar(closeness, bounds=(start - 0.01, start + 0.01), method="bounded", options={"xatol": 1e-10})
store("balance", A=A, B=B.T, C=C, P=P, Q=Q, hankel=np.sqrt(np.sort(squares.real)[::-1]), error=-peak.fun,
      impulse=[(small[2] @ np.linalg.matrix_power(small[0], n) @ small[1]).item() for n in range(8)])

taps = gaussian(10)
store("moments", taps=taps, moments=[np.sum(taps * np.arange(10.0) ** k) for k in range(4)])

points, weights = special.roots_laguerre(12)
nodes, node_weights = special.roots_laguerre(4)
store("quadrature", points=points, weights=weights, nodes=nodes, nodeWeights=node_weights)

with open("scipy_cases.json", "w") as f:
    made_with = f"NumPy {np.__version__}, SciPy {scipy.__version__}, scikit-learn {sklearn.__version__}"
    json.dump({"made_with": made_with, "cases": cases}, f, separators=(",", ":"))
    f.write("\n")
