"""The sum over everything that is hidden in a family. Nothing here is public.

Take a father, a mother and an affected child, none of them typed. With F, M and C for their
genotypes, the probability of the data is

    sum over F, M and C of  P(F) * P(M) * P(C | F, M) * risk(C)

which has 27 terms, and for n people would have 3**n. Elston and Stewart (1971) saw that each sum
can be moved inwards, past the factors that do not involve its variable:

    1. For each F and M, add up P(C | F, M) * risk(C) over C. The child is now gone.
    2. For each F, multiply that table by P(M) and add up over M. The mother is gone.
    3. Multiply by P(F) and add up over F. One number is left.

This is peeling, or variable elimination. Its work grows only in step with the family, unless
there are loops.

The engine knows no genetics. A model supplies the variables and their tables, and each person's
risks. A rule supplies what to count, such as affected carriers, and the weight of each count. The
counts ride along as one more axis of every table, the tally, and are weighed at the end.

``Sums`` is the only way in. It gathers the numbers that a sum starts from (``inputs``), and works
out from them which of three ways to run it:

    recorded      Writes down every step, so that a fit can repeat them with other parameters, and
                  run them backwards for the gradient.
    single_pass   Does the steps as it goes. It is quicker for one answer, and has no tally.
    closed_form   For a family that shares one variable. It gives tidier formulas, and takes far
                  larger rules.
"""

from ascertain._engine.single_pass import View
from ascertain._engine.sums import Sums

__all__ = ["Sums", "View"]
