"""Problems from the usual chapters, with answers worked by hand.

A line `? ask ;; expect ;; assume` is a question.
"""

PROBLEMS = {
    "mean and variance give n and p": """
lang = "zh"
unknowns.real = ["p"]
unknowns.whole = ["n"]
unknowns.known = ["E(X) = 6", "D(X) = 2.4"]
variable.X.law = "B(n, p)"
? n ;; 10
? p ;; 0.6
? P(X = 1) ;; "10*0.6*0.4^9"
""",
    "a binomial in n and p": """
unknowns.real = ["p"]
unknowns.whole = ["n"]
unknowns.known = ["0<p<1", "n>=2"]
variable.X.law = "Binomial(n, p)"
? P(X >= 2) ;; "1-(1-p)^n-n p (1-p)^(n-1)"
? Var(X) ;; "n p (1-p)"
? P(X = 2) ;; "C(n, 2) p^2 (1-p)^(n-2)"
? maximize(P(X = 2), p) ;; "2/n"
""",
    "an exponential rate": """
unknowns.real = ["lambda"]
unknowns.known = ["lambda > 0"]
variable.X.law = "Exponential(rate = lambda)"
? P(X > 2) ;; "exp(-2 lambda)"
? P(X > E(X)) ;; "exp(-1)"
? lambda ;; "ln(2)/3" ;; ["P(X > 3) = 1/2"]
? maximize(P(1 < X < 2), lambda) ;; "ln(2)"
? median(X) ;; "ln(2)/lambda"
""",
    "a normal mean and deviation": """
unknowns.real = ["mu", "sigma"]
unknowns.known = ["sigma > 0"]
variable.X.law = "Normal(mu, sd = sigma)"
? P(abs(X - mu) < sigma) ;; "2 Phi(1) - 1"
? P(X < 4) ;; "Phi((4 - mu)/sigma)"
? mu ;; 4 ;; ["P(X > 4) = 1/2"]
? upper(sigma) ;; 31.21 ;; ["mu = 160", "P(120 < X < 200) >= 0.8"]
? E(X^2) ;; "mu^2 + sigma^2"
""",
    "a normal bound": """
unknowns.real = ["c"]
variable.X.law = "N(2, variance = 9)"
? c ;; 2 ;; ["P(X > c + 1) = P(X < c - 1)"]
? upper(c) ;; -1.845 ;; ["P(X > c) >= 0.9"]
""",
    "a uniform law in cases": """
unknowns.real = ["theta"]
unknowns.known = ["theta > 0"]
[variable.X]
law = "Uniform(0, theta)"
repeat = 3
? E(max(X)) ;; "3 theta / 4"
? P(X[1] > 1) ;; "max(0, 1 - 1/theta)"
? theta ;; 3 ;; ["P(X[1] > 1) = 2/3"]
? Var(X[1]) ;; "theta^2/12"
""",
    "two constants of a density": """
lang = "zh"
unknowns.real = ["a", "b"]
unknowns.known = ["E(X) = 3/5"]
[variable.X]
density = "a + b X^2"
where = "0 < X < 1"
? a ;; "3/5"
? b ;; "6/5"
""",
    "the constant of a joint density": """
lang = "zh"
unknowns.real = ["k"]
[joint.J]
of = ["X", "Y"]
density = "k * exp(-3X - 4Y)"
where = "X > 0 and Y > 0"
? k ;; 12
? P(X < 1, Y < 2) ;; "(1-exp(-3))*(1-exp(-8))"
""",
    "independent events in a table": """
lang = "zh"
unknowns.real = ["a", "b"]
unknowns.known = ["independent(X = 0, X + Y = 1)"]
[joint.J]
of = ["X", "Y"]
p = {0 = {0 = 0.4, 1 = "a"}, 1 = {0 = "b", 1 = 0.1}}
? a ;; 0.4
? b ;; 0.1
""",
    "independent variables in a table": """
unknowns.real = ["a", "b"]
unknowns.known = ["independent(X, Y)"]
[joint.J]
of = ["X", "Y"]
p = {1 = {1 = "1/6", 2 = "1/9", 3 = "1/18"}, 2 = {1 = "1/3", 2 = "a", 3 = "b"}}
? a ;; "2/9"
? b ;; "1/9"
""",
    "the constant of a mass function": """
unknowns.real = ["c"]
[variable.X]
pmf = "c / (X * (X + 1))"
where = "1 <= X <= 4"
? c ;; "5/4"
? P(1/2 < X < 5/2) ;; "5/6"
""",
    "ruin": """
unknowns.real = ["p"]
unknowns.known = ["0<p<1", "p != 1/2"]
[process]
start = {x = 2}
until = "x = 0 or x = 5"
move = [{p = "p", set = {x = "x+1"}}, {p = "rest", set = {x = "x-1"}}]
? P(x = 5) ;; "(1-((1-p)/p)^2)/(1-((1-p)/p)^5)"
? lower(p) ;; 0.5 ;; ["P(x = 5) > 2/5"]
""",
    "guessing among m options": """
unknowns.real = ["p"]
unknowns.whole = ["m"]
unknowns.known = ["0<p<1", "m>=2"]
group.knows.p = "p"
table.correct = {given = "knows", p = {true = 1, false = "1/m"}}
? P(knows | correct) ;; "m p / (1 + (m-1) p)"
? p ;; "1/2" ;; ["m = 5", "P(knows | correct) = 5/6"]
? P(knows | correct) > p ;; true
""",
    "screening": """
unknowns.real = ["x"]
group.ill.p = "x"
table.positive = {given = "ill", p = {true = 0.95, false = 0.01}}
? P(ill | positive) ;; "95x/(94x+1)"
? lower(x) ;; "1/96" ;; ["P(ill | positive) >= 1/2"]
""",
    "a linear function": """
lang = "zh"
unknowns.real = ["a", "b"]
unknowns.known = ["E(Y) = 1", "D(Y) = 11"]
group.X.p = {0 = "1/2", 1 = "1/20", 2 = "1/10", 3 = "3/20", 4 = "1/5"}
define.Y = "a X + b"
? values(a) ;; [-2, 2]
? b ;; -2 ;; ["a > 0"]
""",
    "a variance and its greatest value": """
lang = "zh"
unknowns.real = ["p"]
unknowns.known = ["0<p<1"]
group.X.p = {0 = "(1-p)/2", 1 = "1/2", 2 = "p/2"}
? D(X) ;; "-p^2+p+1/4"
? maximize(D(X), p) ;; 0.5
? upper(D(X)) ;; 0.5
? lower(D(X)) ;; 0.25
? dist(X) ;; {0 = "(1-p)/2", 1 = 0.5, 2 = "p/2"}
? SD(X) ;; "sqrt(1/4+p-p^2)"
""",
    "a chain in p and n": """
unknowns.real = ["p"]
unknowns.whole = ["n"]
unknowns.known = ["0<p<1", "n>=1"]
[chain.w]
start = "dry"
p = {dry = {dry = "p", wet = "rest"}, wet = {wet = "p", dry = "rest"}}
? P(w[n] = dry) ;; "1/2 + (2p-1)^n/2"
? stationary(w = dry) ;; 0.5
""",
    "a chain of three states": """
lang = "zh"
unknowns.whole = ["n"]
unknowns.known = ["n>=1"]
[chain.X]
start = 2
p = {2 = {2 = "1/3", 1 = "2/3"}, 1 = {2 = "2/9", 1 = "5/9", 0 = "2/9"}, 0 = {1 = "2/3", 0 = "1/3"}}
? E(X[n]) ;; "1 + (1/3)^n"
? P(X[n] = 1) ;; "3/5 - (3/5)*(-1/9)^n"
? P(X[n] = 2) ;; "1/5 + (1/2)(1/3)^n + (3/10)(-1/9)^n"
""",
    "a Poisson mean": """
unknowns.real = ["m"]
unknowns.known = ["m>0"]
variable.X = {law = "Poisson(m)", repeat = 3}
? maximize(P(X = [2, 0, 5]), m) ;; "7/3"
? m ;; 1 ;; ["E((X[1] - 1)(X[1] - 2)) = 1"]
? m ;; 1.678 ;; ["P(X[1] <= 1) = 0.5"]
""",
    "the likeliest count": """
unknowns.whole = ["k"]
unknowns.known = ["0<=k<=20"]
variable.X.law = "Binomial(20, 0.3)"
? maximize(P(X = k), k) ;; 6
? lower(k) ;; 9 ;; ["P(X <= k) >= 0.95"]
""",
    "enough stock": """
unknowns.whole = ["k"]
unknowns.known = ["k>=0"]
variable.X.law = "Poisson(5)"
? lower(k) ;; 9 ;; ["P(X <= k) >= 0.95"]
? P(X = k) ;; "exp(-5) * 5^k / k!"
? maximize(P(X = k), k) ;; [4, 5]
""",
    "a geometric law": """
unknowns.real = ["p"]
unknowns.whole = ["k"]
unknowns.known = ["0<p<1", "k>=1"]
variable.X.law = "Geometric(p)"
? P(X > k) ;; "(1-p)^k"
? E(X) ;; "1/p"
? P(mod(X, 2) = 1) ;; "1/(2-p)"
""",
    "the fewest throws": """
unknowns.whole = ["n"]
unknowns.known = ["1<=n<=100"]
group.die = {outcomes = "1..6", repeat = "n"}
? lower(n) ;; 4 ;; ["P(6 in die) > 1/2"]
? lower(n) ;; 13 ;; ["P(distinct(die) = 6) > 1/2"]
""",
    "five games or three": """
unknowns.real = ["p"]
unknowns.known = ["0<p<1"]
group.a = {p = "p", repeat = 5}
group.b = {p = "p", repeat = 3}
? lower(p) ;; 0.5 ;; ["P(count(a) >= 3) > P(count(b) >= 2)"]
""",
    "a likelihood from a density": """
unknowns.real = ["theta"]
unknowns.known = ["theta > -1"]
[variable.X]
density = "(theta + 1) X^theta"
where = "0 < X < 1"
repeat = 3
? E(X[1]) ;; "(theta+1)/(theta+2)"
? maximize(density(X = [0.5, 0.25, 0.5]), theta) ;; "3/ln(16) - 1"
""",
    "bounds under two equations": """
lang = "zh"
unknowns.real = ["a", "b", "c"]
unknowns.known = ["a>0", "b>0", "c>0", "E(X)=2"]
group.X.p = {3 = "a", 2 = "b", 0 = "c"}
? upper(a b) ;; "1/6"
? lower(2/a + 1/(3b)) ;; "16/3"
""",
    "two sizes": """
unknowns.whole = ["r", "w"]
unknowns.known = ["r + w = 10", "r>=1", "w>=1", "P(red in ball) = 7/9"]
draw.ball = {from = {red = "r", white = "w"}, take = 2}
? r ;; 5
? E(count(ball = red)) ;; 1
""",
    "how much to order": """
unknowns.real = ["y"]
unknowns.known = ["2000 <= y <= 4000"]
variable.X.law = "U(2000, 4000)"
define.G = "if(X >= y, 3y, 3X - (y - X))"
? maximize(E(G), y) ;; 3500
? upper(E(G)) ;; 8250
""",
    "quartic equations": """
unknowns.real = ["p"]
group.s = {p = "p", repeat = 4}
? p ;; "2/3" ;; ["P(count(s) >= 1) = 80/81"]
? p ;; 0.6143 ;; ["P(count(s) >= 3) = 1/2"]
? P(count(s) = 0) ;; 0.02214 ;; ["P(count(s) >= 3) = 1/2"]
""",
    "two heads running": """
unknowns.whole = ["n"]
unknowns.known = ["n>=1"]
[process]
start = {r = 0}
until = "r = 2"
move = [{p = 0.5, set = {r = "r+1"}}, {p = 0.5, set = {r = 0}}]
? lower(n) ;; 4 ;; ["P(steps <= n) >= 1/2"]
""",
    "a fair price": """
unknowns.real = ["c"]
group.d.outcomes = "1..6"
define.G = "if(d = 6, 10, 0) - c"
? c ;; "5/3" ;; ["E(G) = 0"]
? Var(G) ;; "125/9"
? P(d > c) ;; "1/2" ;; ["3 <= c < 4"]
""",
    "an unknown target": """
unknowns.whole = ["N"]
unknowns.real = ["p"]
unknowns.known = ["3<=N<=12", "p = 1/2"]
[process]
start = {x = 2}
until = "x = 0 or x = N"
move = [{p = "p", set = {x = "x+1"}}, {p = "rest", set = {x = "x-1"}}]
? N ;; 8 ;; ["P(x = N) = 1/4"]
? upper(E(steps)) ;; 20
""",
    "an unknown index": """
unknowns.whole = ["n"]
unknowns.known = ["2<=n<=10"]
draw.b = {from = {r = 3, w = 7}, take = "n"}
? P(b[n] = r) ;; "3/10"
? n ;; 3 ;; ["P(count(b[1..n-1] = r) = 0) = 7/15"]
""",
    "a decision": """
unknowns.real = ["p"]
unknowns.known = ["0<p<1"]
group.s = {p = {ill = "p", well = "rest"}}
decision = {given = "s", loss = {treat = {ill = 0, well = 1}, wait = {ill = 6, well = 0}}}
? lower(p) ;; "1/7" ;; ["risk(treat) <= risk(wait)"]
? decide() ;; "treat" ;; ["p > 0.2"]
""",
    "a circle": """
unknowns.real = ["x", "y"]
unknowns.known = ["x^2+y^2 = 1"]
? upper(x+y) ;; "sqrt(2)"
? x^2+y^2 ;; 1
""",
    "a bowl": """
unknowns.real = ["x", "y"]
? x^2+y^2 > 0 ;; "undetermined"
? x^2+y^2 >= 2x y ;; true
? lower(x^2+y^2-x) ;; "-1/4"
? minimize(x^2+y^2-x, x) ;; "1/2"
""",
    "two estimates at once": """
unknowns.real = ["mu", "s"]
unknowns.known = ["s>0"]
variable.X = {law = "Normal(mu, variance = s)", repeat = 3}
? maximize(density(X = [1, 2, 6]), mu) ;; 3
? maximize(density(X = [1, 2, 6]), s) ;; "14/3"
""",
    "an estimate at an edge": """
unknowns.real = ["t"]
unknowns.known = ["t>0"]
variable.X = {law = "U(0, t)", repeat = 3}
? maximize(density(X = [1, 2, 6]), t) ;; 6
""",
    "a sample size": """
unknowns.whole = ["n"]
unknowns.known = ["n>=1"]
variable.M.law = "N(3.4, variance = 36/n)"
? lower(n) ;; 35 ;; ["P(1.4 < M < 5.4) >= 0.95"]
""",
    "a conditional mean": """
unknowns.real = ["x"]
unknowns.known = ["0<x<1"]
[joint.J]
of = ["X", "Y"]
density = "8 X Y"
where = "0<Y<X<1"
? E(Y | X = x) ;; "2x/3"
? P(X <= x) ;; "x^4"
""",
    "an unknown range": """
unknowns.whole = ["n"]
unknowns.known = ["n>=3"]
variable.X.law = "DiscreteUniform(1, n)"
? n ;; 10 ;; ["P(X < 4) = 0.3"]
? Var(X) ;; "(n^2-1)/12"
""",
    "an endless mass function": """
unknowns.real = ["c"]
[variable.X]
pmf = "c * (2/3)^X"
where = "X >= 1"
? c ;; 0.5
""",
    "a distribution function": """
unknowns.real = ["A", "B"]
[variable.X]
cdf = "A + B * exp(-2X)"
where = "X > 0"
? A ;; 1
? B ;; -1
""",
    "an unknown support": """
unknowns.real = ["a"]
[variable.X]
density = "2X"
where = "0 < X < a"
? a ;; 1
""",
    "an unknown count": """
unknowns.whole = ["x"]
unknowns.known = ["x>=0"]
group.s = {counts = {a = "x", b = 6, c = 4}}
? x ;; 5 ;; ["P(s = a) = 1/3"]
? P(s = b) ;; "6/(x+10)"
""",
    "a hidden chain": """
unknowns.real = ["q"]
unknowns.known = ["0<q<1"]
chain.w = {start = {s = 0.5, r = 0.5}, p = {s = {s = 0.9, r = 0.1}, r = {s = 0.5, r = 0.5}}}
table.u = {given = "w", p = {s = "q", r = 0.9}}
? P(w[0]=r | u[0]) ;; "0.9/(0.9+q)"
""",
}


def spec_of(text):
    lines = []
    for line in text.splitlines():
        fields = zip(("ask", "expect", "assume"), line[2:].split(" ;; "), strict=False)
        keys = [
            f'{key} = "{value}"' if key == "ask" else f"{key} = {value}" for key, value in fields
        ]
        lines += ["[[question]]", *keys] if line.startswith("? ") else [line]
    return "\n".join(lines)
