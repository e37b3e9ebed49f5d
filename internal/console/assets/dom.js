// The only place where elements are made. A string is always text, and never markup.

// Characters that reorder or hide what is around them. Joiners stay, since emoji and many scripts need them.
const invisible = /(?![\n\t\u200c\u200d]|\r\n)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

/** Spells out the characters that would let a text pass for another. */
function visible(text) {
  return String(text).replace(invisible, (c) => `‹U+${c.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);
}

const present = (child) => child !== undefined && child !== null && child !== false && child !== "";

/** Replaces an element's children. Lists are flattened, and absent children skipped. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(present)) {
    element.append(child instanceof Node ? child : visible(child));
  }
  return element;
}

function build(element, classes, children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "value") element.value = value ?? "";
    else if (present(value)) element.setAttribute(name, value === true ? "" : visible(value));
  }
  return fill(element, children);
}

/** h("a.button", {href}, "text") makes an element. The attributes are optional. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, children);
}

export function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

/** The lang attribute that gets a text the right fonts and line breaks. */
export const languageOf = (text) => /\p{Script=Han}/u.test(text) && !/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(text) && "zh";

/** Someone else's words, kept from reordering their neighbours. */
export const quoted = (text) => h("bdi", { lang: languageOf(text) }, text);
