"""The compiled inner loop of exact best subset. It is written for speed: not course reading.

A *node* stands for every model that holds its f fixed columns and some of its u free ones.
It has two symmetric matrices. Row 0 belongs to y and rows 1 to u to the free columns.

    A looks up from the smallest model       H looks down from the largest model
    A[0, 0]  its SSE                         H[0, 0]  minus its SSE
    A[i, 0]  residual cross-products with y  H[i, 0]  its coefficients b
    A[i, k]  residual cross-products         H[i, k]  its (X'X)⁻¹

Adding column i to the smallest model *gains* A[i, 0]² / A[i, i], and removing it from the
largest *costs* H[i, 0]² / H[i, i]. Fixing a column is one step of Gaussian elimination on A;
dropping it is the same step on H. Only the lower triangle of A is kept up to date.

Cross-products lose digits, so they only ever rule models out, and ``nodes`` nudges their
diagonals so that round-off errs towards ruling out too few. A model that survives is fitted
from the data by ``consider``, which is why the answer does not depend on the order of search.
"""

import math

import numpy as np
from numpy import ndarray

from ...numerics.compiling import cached, compiled
from ...numerics.lanes import WIDTH, copies, load, store
from .nodes import NUDGE, Records

WORN = 1e-8  # a diagonal that has shrunk from 1 to this has lost half its digits
ROUGH = 1e-6  # the nudge for an H that comes from A, and not from the data
TINY = 1e-200
V, REST, CROWDING, PRIORITY = range(4)  # the rows of a node's guess: see ``largest_size``


@compiled
def padded(count: int) -> int:
    """Rows are padded to a multiple of WIDTH, so that vector instructions leave no remainder."""
    return (count + WIDTH - 1) & -WIDTH


@compiled
def fit(data: ndarray, members: ndarray, size: int, tolerance: float) -> float:
    """The SSE of one model by modified Gram-Schmidt; infinite if its columns are dependent."""
    rows = data.shape[1]
    # Each vector is followed by its recipe: how much of each original column it holds.
    vectors, m = np.zeros((size + 1, rows + size + 1)), 0
    for j in range(len(data)):
        if j < len(members) and not members[j]:
            continue
        v = vectors[m]
        for t in range(rows):
            v[t] = data[j, t]
        v[rows + m] = 1.0
        for i in range(m):
            overlap = 0.0
            for t in range(rows):
                overlap += vectors[i, t] * v[t]
            for t in range(rows + i + 1):
                v[t] -= overlap * vectors[i, t]
        square = recipe = 0.0
        for t in range(rows):
            square += v[t] * v[t]
        if j == len(members):  # y comes last, and what is left of it is the residual
            return max(square, tolerance * tolerance)
        for t in range(rows, rows + m + 1):
            recipe += v[t] * v[t]
        if square <= tolerance * tolerance * recipe:  # a mix of length 1 has all but vanished
            break
        for t in range(rows + m + 1):
            v[t] *= 1 / math.sqrt(square)
        m += 1
    return np.inf


@cached
def offer(records: Records, m: int, sse: float, members: ndarray) -> None:
    """Keep a model of size m if it beats the record. In a tie, the earlier columns win."""
    # Rounding to ten digits makes SSEs that differ only by round-off equal.
    new, old = np.rint(1e10 * math.log(sse)), np.rint(1e10 * math.log(records.sse[m]))
    j = 0
    while j < len(members) - 1 and members[j] == records.members[m, j]:
        j += 1
    if sse < np.inf and (new < old or (new == old and members[j] > records.members[m, j])):
        records.sse[m] = sse
        for j in range(len(members)):
            records.members[m, j] = members[j]
        # A larger model must fit at least as well, and is of no use beyond a perfect fit.
        perfect = sse <= records.tolerance * records.tolerance
        for k in range(m, 0 if records.room else len(records.limit)):
            records.limit[k] = -1.0 if perfect and k > m else min(records.limit[k], sse)


@compiled
def consider(records: Records, chosen: ndarray, m: int, listed: list) -> bool:
    """Fit and offer the model made of the first m chosen columns. Are they independent?"""
    members = np.zeros(len(records.data) - 1, np.bool_)
    for i in range(m):
        members[chosen[i]] = True
    sse, known = records.sse[m], records.sse[m] > 1e-4  # a closer fit may need more digits
    for j in range(len(members)):
        known &= members[j] == records.members[m, j]
    if not known:
        sse = fit(records.data, members, m, records.tolerance)
        offer(records, m, sse, members)
    if sse <= records.limit[m] and len(listed) < records.room:
        listed.append((sse, members))
    return sse < np.inf


@compiled
def any_pair_gains(A: ndarray, u: int, need: float, work: ndarray) -> bool:
    """Whether ``pair_gains`` may hold for any two columns, in a form that vectorises."""
    for k in range(padded(u + 1)):  # a column is no partner until its own row is done
        work[0, k], work[1, k] = A[min(k, u), 0], 1 / TINY
    lead = copies(-1.0)
    for i in range(1, u + 1):
        c = A[i, 0]
        diagonal = max(need * A[i, i] - c * c, 0.0)
        for k in range(0, i, WIDTH):
            off = need * load(A, i, k) - c * load(work, 0, k)
            lead = max(lead, off * off - diagonal * load(work, 1, k))
        work[1, i] = diagonal
    store(work, 0, 0, lead)
    found = False
    for k in range(WIDTH):
        found |= work[0, k] >= 0
    return found


@compiled
def pair_gains(A: ndarray, i: int, k: int, need: float) -> bool:
    """Two columns gain ``need`` unless need·A - cc' is positive definite on them; c = A[:, 0]."""
    first, second = need * A[i, i] - A[i, 0] ** 2, need * A[k, k] - A[k, 0] ** 2
    return max(first, 0.0) * max(second, 0.0) <= (need * A[i, k] - A[i, 0] * A[k, 0]) ** 2


@compiled
def improve_guess(H: ndarray, u: int, cap: float, guess: ndarray, work: ndarray) -> None:
    """Raise 2v'b - v'Hv one v_i at a time, while no column's charge goes far above ``cap``."""
    for i in range(u + 1):
        work[0, i] = H[i, i]
    for i in range(1, u + 1):
        rest, h = abs(guess[REST, i]), work[0, i]
        root = math.sqrt(rest * rest + (1 + guess[CROWDING, i]) * h * cap)
        work[0, i], work[1, i] = 1 / h, cap / (rest + root + TINY)  # the v_i that is charged cap
    rest = guess[REST, 1]
    for i in range(1, u + 1):
        v = max(-work[1, i], min(work[1, i], guess[V, i] + rest * work[0, i]))
        step, guess[V, i], after = v - guess[V, i], v, min(i + 1, u)
        rest = guess[REST, after] - step * H[i, after]  # so that the next need not wait for the row
        for k in range(after & -WIDTH, u + 1, WIDTH):  # only later columns will look
            store(guess, REST, k, load(guess, REST, k) - step * load(H, i, k))


@compiled
def largest_size(
    H: ndarray,
    f: int,
    u: int,
    high: int,
    limit: ndarray,
    slack: float,
    guess: ndarray,
    work: ndarray,
) -> int:
    """Lower ``high`` past every size at which this node cannot get under the limit.

    A model keeps a set K of the free columns. Removing the others costs the maximum of
    2w'b - w'Hw over all w that are zero on K. So take any v at all, and let w be v with its
    entries in K set to zero. With rest = b - Hv and T_ik = v_i H_ik v_k,

        cost >= 2v'b - v'Hv - Σ (2 v_i rest_i + T_ii + Σ T_ik),  over i in K and k ≠ i in K.

    The inner sum is at most that of row i's positive terms. It has only |K| - 1 terms, so it is
    also at most √(|K| - 1) times their length (Cauchy-Schwarz). That gives each column a *charge*
    that does not depend on the rest of K, and at best K holds the largest charges.
    The guess holds v, rest each column's crowding (its inner sum over T_ii) and its priority.
    """
    kept, bound = high - f, -H[0, 0]
    for i in range(0, u + 1, WIDTH):
        vs, rests = load(guess, V, i), load(H, 0, i)
        totals = sums_of_squares = copies(0.0)
        for k in range(1, u + 1):
            products = load(H, k, i) * guess[V, k]
            terms = max(0.0, vs * products)
            rests, totals = rests - products, totals + terms
            sums_of_squares = sums_of_squares + terms * terms
        store(guess, REST, i, rests)
        store(work, 2, i, totals)
        store(work, 3, i, sums_of_squares)
    for i in range(1, u + 1):
        v, rest, total, squares = guess[V, i], guess[REST, i], work[2, i], work[3, i]
        own = (1 - NUDGE) * v * v * H[i, i]  # less than was added, whatever the round-off
        others = min(total - own, math.sqrt((kept - 1) * max(squares - own * own, 0.0)))
        guess[CROWDING, i] = min(others / (own + TINY), 20.0)
        work[1, i] = 2 * v * rest + own + others
        bound += v * (H[0, i] + rest) - NUDGE * (own + abs(v * H[0, i]))
    for k in range(kept):
        work[0, k] = 0.0
    for i in range(1, u + 1):  # sort the largest charges into place
        charge = work[1, i]
        for k in range(kept):
            work[0, k], charge = max(work[0, k], charge), min(work[0, k], charge)
    for k in range(kept):
        bound -= work[0, k]
    while high > f and max(bound, -H[0, 0]) > limit[high] * slack:
        high -= 1
        bound += work[0, high - f]
    return high


@compiled
def branching_column(A: ndarray, H: ndarray, u: int, guess: ndarray) -> int:
    """The column that gains most, costs most or most loosens the bound; weights found by trial."""
    j, most = u, -1.0
    for i in range(1, u + 1):
        if A[i, i] <= 0:  # it may depend on the fixed columns, so settle it now
            return i
        merit = guess[PRIORITY, i] + 0.4 * A[i, 0] ** 2 / A[i, i]
        if len(H) > 1:
            merit += 0.6 * (H[0, i] ** 2 + guess[REST, i] ** 2) / H[i, i]
            merit += 2 * guess[CROWDING, i] * guess[V, i] ** 2 * H[i, i]
        if merit > most:
            j, most = i, merit
    return j


@compiled
def split(M: ndarray, eliminated: ndarray, u: int, j: int, work: ndarray, whole: bool) -> bool:
    """Delete row and column j of M, and write M with j eliminated. Is the latter worn?"""
    pivot = M[j, j]
    for i in range(padded(u + 1)):
        work[0, i] = M[max(i, j), min(i, j)] if i <= u else 0.0
    work[0, j], corner = work[0, u], M[u, u]
    for i in range(u):  # the last column takes j's place
        M[i, j] = M[j, i] = M[u, i]
    M[j, j], work[0, u], worn = corner, 0.0, False
    for k in range(0, u, WIDTH):
        ratios = load(work, 0, k) * (1 / pivot)
        for i in range(0 if whole else k, u):
            store(eliminated, i, k, load(M, i, k) - work[0, i] * ratios)
    for i in range(1, u if whole else 0):
        worn |= eliminated[i, i] < WORN
    return worn


@compiled
def split_guess(H: ndarray, guesses: ndarray, level: int, u: int, j: int) -> None:
    """Hand a guess on to both children, which need then only improve it a little."""
    v, shift = guesses[level, V, j], guesses[level, REST, j] / H[j, j]
    for row in range(4):
        for k in range(padded(u + 1)):
            guesses[level + 1, row, k] = guesses[level, row, k]
    for k in range(padded(u + 1)):
        guesses[level + 1, REST, k] += v * H[j, k]
        guesses[level, REST, k] -= shift * H[j, k]
    for child in range(level, level + 2):
        for row in range(4):
            guesses[child, row, j] = guesses[child, row, u]


@compiled
def invert(A: ndarray, H: ndarray, u: int, work: ndarray) -> bool:
    """Compute H afresh from A by sweeping, unless that would lose over six digits."""
    for i in range(u + 1):
        for k in range(padded(u + 1)):
            H[i, k] = -A[max(i, k), min(i, k)] if k <= u else 0.0
    for j in range(1, u + 1):
        pivot = H[j, j]
        if pivot > -ROUGH:
            return False
        for k in range(padded(u + 1)):
            work[0, k] = H[j, k] / pivot
        for i in range(u + 1):
            entry = H[i, j]
            for k in range(padded(u + 1)):
                H[i, k] -= entry * work[0, k]
        for i in range(u + 1):
            H[i, j] = H[j, i] = work[0, i]
        H[j, j] = -1 / pivot
    H[0, 0], accurate = H[0, 0] + ROUGH * A[0, 0], True
    for i in range(1, u + 1):
        H[i, i] *= 1 + ROUGH
        accurate &= H[i, i] < 1 / ROUGH
    return accurate


@cached
def explore(
    records: Records,
    chosen: ndarray,
    fixed: int,
    free: ndarray,
    spans: ndarray,
    As: ndarray,
    Hs: ndarray,
    slot: ndarray,
    guesses: ndarray,
    slacks: ndarray,
    depth: int,
    budget: int,
) -> tuple[int, int, list]:
    """Search a stack. Return its depth, how many levels are stuck, and the models listed.

    The node at level d has ``chosen[:fixed + d]`` fixed and ``free[d, 1:u + 1]`` free, and
    ``spans[d]`` holds u and the lowest and highest sizes still open. Its H is in ``slot[d]``;
    swapping slots saves copying. The search pauses when its budget of work is spent. It also stops
    when the top levels are stuck, because the stack is full or a matrix needs computing afresh.
    """
    limit, work = records.limit, guesses[-1]
    level, unit, bounded = depth - 1, As[0, 0, 0], Hs.shape[1] > 1
    listed = [(0.0, records.members[0]) for _ in range(0)]  # empty, but numba needs its type
    while level >= 0:
        A, H, guess, f = As[level], Hs[slot[level]], guesses[level], fixed + level
        u, low, high = spans[level, 0], spans[level, 1], spans[level, 2]
        high, slack = min(high, f + u), slacks[level]
        budget, fitting = budget - u * u - 100, (f + 2) ** 2 * records.data.shape[1] // 4
        if bounded and high > f + 2:
            # Charges are aimed at under half of what each column must gain, which did best.
            improve_guess(H, u, 0.45 * max(A[0, 0] - limit[high], 0.0) / (high - f), guess, work)
            high = largest_size(H, f, u, high, limit, slack, guess, work)

        # Models with one or two more columns are judged straight from A.
        if low <= f + 1 <= high:
            for i in range(1, u + 1):
                if A[i, 0] ** 2 >= max(A[0, 0] - limit[f + 1] * slack, 0.0) * A[i, i]:
                    chosen[f] = free[level, i]
                    consider(records, chosen, f + 1, listed)
                    budget -= fitting
        pairs = low <= f + 2 <= high and limit[f + 2] > 0
        if pairs and any_pair_gains(A, u, max(A[0, 0] - limit[f + 2] * slack, 0.0), work):
            for i in range(2, u + 1):
                for k in range(1, i):
                    if pair_gains(A, i, k, max(A[0, 0] - limit[f + 2] * slack, 0.0)):
                        chosen[f], chosen[f + 1] = free[level, i], free[level, k]
                        consider(records, chosen, f + 2, listed)
                        budget -= fitting
        low = max(low, f + 3)
        if high < low:
            level -= 1
            continue
        if level + 1 == len(As):
            return level + 1, 1, listed

        j = branching_column(A, H, u, guess)
        chosen[f] = free[level, j]
        dependent = A[j, j] <= 0
        if dependent and consider(records, chosen, f + 1, listed):
            return level + 1, 1, listed  # only nearly dependent, and A has lost its digits

        # The next level fixes column j, and this one carries on without it.
        free[level, j] = free[level, u]
        for i in range(1, u):
            free[level + 1, i] = free[level, i]
        for child in range(level, level + 2):
            spans[child, 0], spans[child, 1], spans[child, 2] = u - 1, low, high
            slacks[child] = slack
        if bounded:
            split_guess(H, guesses, level, u, j)
        split(A, As[level + 1], u, j, work, whole=False)
        worn = bounded and split(H, Hs[slot[level + 1]], u, j, work, whole=True)
        slot[level], slot[level + 1] = slot[level + 1], slot[level]
        # On slightly wide data H wears out very often, so it is renewed here if A allows.
        stale = worn or (bounded and dependent)  # dependence leaves a large slack behind
        if stale and limit[high] > 1e-4 * A[0, 0] and invert(A, Hs[slot[-1]], u - 1, work):
            slot[level], slot[-1], worn = slot[-1], slot[level], False
            slacks[level] = slacks[-1]  # that of A alone
            for k in range(u):
                guess[V, k], guess[REST, k], guess[PRIORITY, k] = 0.0, Hs[slot[level], 0, k], 0.0
        if not dependent:
            level += 1
        # Worn matrices only rule out less, which is not worth stopping for in a small branch.
        worn = worn or As[level, 0, 0] < WORN * unit
        if worn and u > 12 and high > f + 4:
            return level + 1, 2, listed
        if budget < 0:
            break
    return level + 1, 0, listed
