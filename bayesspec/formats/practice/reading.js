// Respells a typed answer and finds its reply in a table from handout/practice/lookup.py.
// It follows check/typed.py, but refuses some rare spellings. It throws at whatever it cannot read.
// A number is a pair of BigInts, with the denominator positive.
const refuse = () => { throw new RangeError("unreadable"); };
const ratio = (top, bottom) => bottom > 0n ? [top, bottom] : bottom ? [-top, -bottom] : refuse();
const compare = ([a, b], [c, d]) => Number(a * d > c * b) - Number(a * d < c * b);
const ten = power => Math.abs(power) > 9999 ? refuse() : 10n ** BigInt(Math.abs(power));
const scaled = (whole, power) => power < 0 ? [whole, ten(power)] : [whole * ten(power), 1n];
const whole = ([a, b]) => a % b || a / b > 9999n || a / b < -9999n ? refuse() : a / b;
const falling = (n, k) => n < 0n || k < 0n ? refuse() : k ? n && n * falling(n - 1n, k - 1n) : 1n;
const float = ([a, b]) => Number(`${a * 10n ** 350n / b}e-350`);
const exactly = x => Number.isFinite(x) ? numeral(x.toExponential(16)).value : refuse();
const OPERATORS = {
  "+": ([a, b], [c, d]) => [a * d + c * b, b * d],
  "-": ([a, b], [c, d]) => [a * d - c * b, b * d],
  "*": ([a, b], [c, d]) => [a * c, b * d],
  "/": ([a, b], [c, d]) => ratio(a * d, b * c),
  "^": ([a, b], power) => {
    if (power[0] % power[1]) return exactly(float([a, b]) ** float(power));
    const n = whole(power);
    if (`${a}${b}`.length * Math.abs(Number(n)) > 1e5) refuse();
    return n < 0n ? ratio(b ** -n, a ** -n) : [a ** n, b ** n];
  },
};
const orders = (n, k) => [falling(whole(n), whole(k)), 1n];
const FUNCTIONS = new Map(Object.entries({
  C: (n, k) => OPERATORS["/"](orders(n, k), orders(k, k)), A: orders, perm: orders,
  exp: x => exactly(Math.exp(float(x))), ln: x => exactly(Math.log(float(x))),
  sqrt: x => exactly(Math.sqrt(float(x))), Phi: x => exactly(normalBelow(float(x))),
}));

function normalBelow(z) {
  let sum = 0;
  if (Math.abs(z) > 8) refuse();
  for (let n = 1, term = z; n < 500; term *= z * z / (n += 2)) sum += term;
  return 0.5 + sum * Math.exp(-z * z / 2) / Math.sqrt(2 * Math.PI);
}

// Its `keys` are its digits and their power of ten. Past 12 digits it is cut, and also rounded.
function numeral(text, isRough) {
  const found = /^([+-]?)(\d*)(\.\d*)?(?:e([+-]?\d+))?(%?)$/i.exec(text);
  if (!found || !/\d/.test(found[2] + found[3])) return null;
  const [, sign, start, point = "", power, percent] = found, places = point.slice(1);
  const digits = BigInt(sign + start + places), exponent = (power ?? 0) - places.length - 2 * percent.length;
  const value = scaled(digits, exponent), half = scaled(5n, exponent - 1);
  if (!digits || !(point || power || percent || isRough)) return { value, half, keys: [`${digits}`] };
  const extra = Math.max(0, `${digits}`.replace("-", "").length - 12), unit = ten(extra);
  const kept = [digits / unit, (digits + (digits < 0n ? -unit : unit) / 2n) / unit];
  return { value, half, keys: kept.map(each => `${each}e${exponent + extra}`) };
}

function calculated(text) {
  const tokens = text.replace(/\*\*/g, "^").replace(/[×·]/g, "*")
    .match(/(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?: ?%)?|[a-z]+|\S/gi) ?? [];
  const take = (...wanted) => wanted.includes(tokens[0]) && tokens.shift();
  function sum() {
    let value = product();
    for (let sign; (sign = take("+", "-"));) value = OPERATORS[sign](value, product());
    return value;
  }
  function product() {
    let value = signed();
    // A sign may be left out before a bracket or a name. After a / that is ambiguous, as is 1/2/3.
    for (let sign, last; (sign = take("*", "/") || /^[a-zπ(]/i.test(tokens[0] ?? ""));) {
      if (last === "/" && sign !== "*") refuse();
      value = OPERATORS[last = sign === "/" ? "/" : "*"](value, signed());
    }
    return value;
  }
  function signed() {
    if (take("-")) return OPERATORS["-"]([0n, 1n], signed());
    if (take("+")) return signed();
    let value = atom();
    while (take("!")) value = orders(value, value);
    return take("^") ? OPERATORS["^"](value, signed()) : value;
  }
  function atom() {
    if (take("pi", "π")) return exactly(Math.PI);
    const name = take(...FUNCTIONS.keys()), apply = FUNCTIONS.get(name) ?? (x => x);
    if (!take("(")) return !name && numeral(tokens.shift()?.replace(" ", ""))?.value || refuse();
    const values = [sum()];
    while (take(",")) values.push(sum());
    return take(")") && values.length === apply.length ? apply(...values) : refuse();
  }
  const value = sum();
  return tokens.length ? refuse() : value;
}

// Digits with a decimal comma, or with their thousands set apart.
function ungrouped(text) {
  if (/^\d*\.?\d+$/.test(text)) return text;
  const found = /^([1-9]\d{0,2}([.,'’ ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/.exec(text);
  if (!found) return /^\d*,\d+$/.test(text) ? text.replace(",", ".") : refuse();
  return /^\d+,\d+$/.test(text) ? refuse() : found[1].replaceAll(found[2], "") + (found[3] ? `.${found[3]}` : "");
}

function normalized(text) {
  const signs = new Map([..."⁄∕÷。、≅≃≒−–—"].map((sign, n) => [sign, "///.,≈≈≈---"[n]]));
  return text.replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+/g, "^($&)").replace(/[¼-¾⅐-⅞]/g, " $&").normalize("NFKC")
    .replace(/[\u200b\u200e\u200f\u2060\ufeff]/g, "").replace(/./g, sign => signs.get(sign) ?? sign)
    .replace(/\s+/g, " ").trim().replace(/\\[dt]?frac ?\{(\d+)\} ?\{(\d+)\}/g, " $1/$2")
    .replaceAll("\\approx", "≈").replaceAll("\\%", "%").replace(/^\$(.*)\$$|^\\\((.*)\\\)$/, "$1$2").trim();
}

const folded = text => normalized(text).toLowerCase().replaceAll("_", " ")
  .replace(/^["'“”‘’「」]+|["'“”‘’「」]+$/g, "").replace(/ +/g, " ").trim();

// The parts between the separators that stand outside all brackets.
function split(text, separator) {
  const parts = [];
  let depth = 0, start = 0;
  for (const found of text.matchAll(new RegExp(`[([{]|[)\\]}]|(${separator})`, "gi"))) {
    if (found[1] === undefined) depth += "([{".includes(found[0]) ? 1 : -1;
    else if (!depth) {
      parts.push(text.slice(start, found.index).trim());
      start = found.index + found[0].length;
    }
  }
  return [...parts, text.slice(start).trim()];
}

const unwrapped = text => /^(\{.*\}|\[.*\]|\(.*\))$/.test(text) && split(text, "[,; ]").length === 1
  ? text.slice(1, -1).trim() : text;

function look(figure, { numerals, spans }, isRight) {
  const span = spans.find(([low, high, , forAny]) => (forAny || !figure.keys.length)
    && compare(figure.value, calculated(low)) >= 0 && compare(figure.value, calculated(high)) <= 0);
  const replies = [...figure.keys.map(key => numerals[key]), span?.[2]].filter(Boolean);
  return replies.find(isRight) ?? replies[0] ?? 0;
}

// The place of the reply, or null for a blank. `words` are patterns, and `isRight` takes a place.
function replyTo(typed, table, words, isRight) {
  const text = typed.length > 1000 ? refuse() : normalized(typed), pattern = source => new RegExp(source, "i");
  if (/^[\s\-‐-―_/.]*$/.test(text) && !table.states?.includes(text)) return null;
  const RELATION = "(?<![<>!])(?:~=|=~|[=≈])+", isRough = pattern(words.roughly).test(text);
  const lead = pattern(`^(?:(?:(?:${words.lead}|${words.roughly})(?!(?<=[a-z])[a-z_]),?|:) ?)+`);
  const bare = part => part.trim().replace(lead, "").replace(/(?<!\.)[.;,]$/, "").trim();

  function figure(part) {
    part = bare(part.replace(/^["']+|["']+$/g, ""))
      .replace(pattern(`(?<=\\d) ?(?:${words.percent})$`), "%").replace(pattern(`^(?:${words.percent})([\\d.]+)$`), "$1%")
      .replace(pattern(`(?<=\\d) ?(?:${words.units})$`), "").replace(pattern(`^(\\d+) (?:${words["out-of"]}) (\\d+)$`), "$1/$2")
      .replace(/(?<=\d) ?[x×*·] ?10 ?\^ ?[({]?([+-]?\d+)[)}]?$/i, "e$1").replace(/^(-?0)·(?=\d)/, "$1.");
    const cut = part.replace(/(?<=[.,]\d\d)(\d*) ?\.{3,}(?=%?$)/, "$1");
    const plain = /^([+-]?) ?[$¥€£]?([\d.,'’ ]*\d)( ?%|e[+-]?\d+)?$/i.exec(cut);
    if (plain) {
      const read = numeral(plain[1] + ungrouped(plain[2]) + (plain[3] ?? "").trim(), isRough);
      return cut === part ? read : { ...read, keys: [`${read.keys[0]}…`, ...read.keys] };
    }
    const [, sign, units, top, bottom] = /^(-?)(\d+)[ 又] ?(\d+) ?\/ ?(\d+)$/.exec(part) ?? [];
    if (+units && +top < +bottom) part = `${sign}(${units}+${top}/${bottom})`;
    for (const [notation, plain] of words.notations) part = part.replace(new RegExp(notation, "g"), plain).trim();
    // These may be a date, a range, a decimal with a raised point, or two numbers.
    if (/^\d{1,4}([-/.])\d{1,2}\1\d{1,4}\.?$|^\d+·\d+$|^[\d.]+%? ?- ?[\d.]+%?$|\d \d/.test(part)) refuse();
    const hasFunction = /\p{L} ?\(/u.test(part);
    return { value: calculated(hasFunction ? part : part.replace(/[\d.]*\d,[\d,.]*\d/g, ungrouped)), keys: [] };
  }

  // In P(A | B) = 297/782 ≈ 0.38 the numbers must agree, and any of them may be the answer.
  function number(chain) {
    const figures = split(chain, RELATION).flatMap((part, n, parts) => {
      const isName = n < parts.length - 1 && /Φ|Phi|^(?:\p{L}[^\d(]*|(?:P|E|Var|SD) ?[([].*[)\]])?$/u.test(part);
      return isName && !(n && /[,;]/.test(part.replace(/\(.*\)/, ""))) ? [] : [figure(part)];
    });
    const covers = (a, b) => [[a, b], [b, a]].every(([x, y]) =>
      compare(OPERATORS["-"](x.value, y.value), a.half ?? [0n, 1n]) <= 0);
    if (figures.some((a, n) => n && !covers(a, figures[n - 1]) && !covers(figures[n - 1], a))) refuse();
    const replies = figures.map(each => look(each, table, isRight));
    return replies.find(isRight) ?? replies.at(-1);
  }

  // A formula is worked out at each point. Without a function or a root, it must be exact there.
  function formula(chain) {
    const names = Object.keys(table.unknowns).sort((a, b) => b.length - a.length);
    const word = new RegExp(`\\\\[a-z]+|exp|sqrt|ln|perm|pi|Phi|${names.join("|")}`, "g");
    const last = split(chain, RELATION).at(-1).replace(/(?<=\p{L})_\{?(\d+)\}?/gu, "$1");
    const isExact = !/[√π]|sqrt|exp|ln|e ?\^|\^ ?[({]?-?\d+[./]/.test(last);
    const values = table.points.map(point =>
      figure(last.replace(word, name => names.includes(name) ? `(${point[table.unknowns[name]]})` : name)).value);
    const fits = ([exact, low, high], n) => exact && isExact ? !compare(values[n], calculated(exact))
      : compare(values[n], calculated(low)) >= 0 && compare(values[n], calculated(high)) <= 0;
    return table.formulas.find(([spans]) => spans.every(fits))?.[1] ?? 0;
  }

  function state(name) {
    if (table.parts) {
      const parts = split(unwrapped(name), ",");
      name = parts.length === table.parts ? parts.join(", ") : refuse();
    }
    const found = table.states.filter(each => table.states.includes(name) ? each === name : folded(each) === folded(name));
    if (found.length || table.parts) return found[1] ? refuse() : found[0] ?? name;
    if (!table.numeric || !/^[-+]?\d*[.,/]?\d+$/.test(name)) refuse();
    const { value } = figure(name);
    return table.states.find(each => /^-?[\d./]+$/.test(each) && !compare(calculated(each), value)) ?? name;
  }

  function states(list) {
    const last = part => bare(split(part, RELATION).at(-1));
    const one = [list, bare(list)].find(name => table.states.some(each => folded(each) === folded(name)));
    if (/^\d+,\d+$/.test(bare(list)) && !table.states.every(each => /^-?\d+$/.test(each))) refuse();
    list = list.split("=").length > 2 ? bare(list) : last(bare(list));
    const names = one ? [one] : split(unwrapped(list), `${table.parts ? "(?<=\\))" : ""},|[;&]|${words.joining}`).filter(Boolean).map(last);
    const key = some => `${[...some].sort()}`, given = key(names.map(state)) || refuse();
    return table.sets.find(([some]) => key(some) === given)?.[1] ?? 0;
  }

  function distribution(list) {
    const given = new Map();
    for (const part of split(unwrapped(list), list.includes(";") ? ";" : "(?<!\\d),|,(?!\\d)|,(?=\\d+ ?[:=])")) {
      const entry = /^(?:P ?\((?:[^=()]*=)?([^()]*)\)|([^:=≈]+)) ?[:=≈] ?(.+)$/i.exec(part) ?? refuse();
      const name = state((entry[1] ?? entry[2]).trim());
      given.set(given.has(name) ? refuse() : name, figure(entry[3]));
    }
    const fits = cells => Object.keys(cells).every(name => given.has(name))
      && [...given].every(([name, p]) => Object.hasOwn(cells, name) ? look(p, cells[name], Boolean) : !p.value[0]);
    return table.tables.find(([cells]) => fits(cells))?.[1] ?? 0;
  }

  function answer(said) {
    const isState = table.states?.some(each => folded(each) === folded(said));
    const replies = bare(said).split(/[,.] ?/).map(part => Object.entries(table.words)
      .find(([word]) => word.toLowerCase() === part.toLowerCase())?.[1]);
    const mayRepeat = table.kind === "event" ? 2 : 1;
    if (!isState && replies.length <= mayRepeat && replies.every(each => each >= 0 && each === replies[0])) return replies[0];
    if (table.formulas) return formula(bare(said));
    return table.numerals ? number(bare(said)) : table.sets ? states(said) : table.tables ? distribution(bare(said)) : refuse();
  }

  const lettered = /^\(?([a-h])(?:$|[).:,]+ ?(.*)| ([\d.].*))$/i.exec(bare(text));
  const letter = lettered ? "abcdefgh".indexOf(lettered[1].toLowerCase()) : Infinity;
  if (letter >= table.letters.length) return answer(text);
  const value = lettered[2] || lettered[3];
  if (value && table.options[answer(value)] !== letter) refuse();
  const isOnlyLetter = !value && /^\w$/.test(bare(text));
  return table.letters[letter] ?? (isOnlyLetter ? refuse() : table.options.indexOf(letter));
}
