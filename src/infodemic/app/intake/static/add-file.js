// One added file: what was found in it, and the controls that correct that.
import { counted, dotted, element, link, pill, postText, tag } from "./dom.js";

export const ROLES = { posts: "Posts", labels: "Labels", fact_checks: "Fact-checks", hints: "A model’s hints" };
export const NOUNS = { posts: "post", labels: "label", fact_checks: "fact-check", hints: "hint" };

// The server's messages name the controls by these words; see messages.py.
const COLUMNS = {
  text_column: "Text", id_column: "Id", date_column: "Date", author_column: "Author", reach_column: "Reach",
  label_column: "Label", hint: "Hint",
};
const CHOSEN_FOR = {
  posts: ["text_column", "id_column", "date_column", "author_column", "reach_column"],
  labels: ["text_column", "id_column", "label_column"],
  fact_checks: ["text_column", "label_column"],
  hints: ["text_column", "id_column"],
};
const MEANINGS = {
  labels: { misinfo_value: "Misinformation", reliable_value: "Fine", skip_value: "Leave out" },
  fact_checks: { misinfo_value: "False", reliable_value: "True", skip_value: "Neither" },
};
const OPTION_OF = { misinformation: "misinfo_value", reliable: "reliable_value", skip: "skip_value" };
const ENCODINGS = {
  "utf-8": "Unicode", "utf-16": "Unicode", cp1252: "Western European", cp1250: "Central European", cp1251: "Cyrillic",
  cp1253: "Greek", cp1254: "Turkish", cp1255: "Hebrew", cp1256: "Arabic", cp1257: "Baltic", cp1258: "Vietnamese",
  cp874: "Thai", cp932: "Japanese", cp949: "Korean", gb18030: "Simplified Chinese", big5: "Traditional Chinese",
  "mac-roman": "Older Mac",
};
const FORMAT_CONTROLS = ["date_order", "no_header", "quotes", "encoding"];
const LONGEST_EXAMPLE = 32;

export const megabytes = (bytes) => bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${+(bytes / 2 ** 20).toFixed(1)} MB`;

// `context` has the days to choose from, the run's refusal, and what to call on a correction or a removal.
export function fillFile(node, file, context) {
  const { choices, name } = file, preview = file.preview ?? {};
  const notes = preview.notes ?? [], warnings = notes.filter((note) => note.is_warning);
  const ofRun = context.refusal?.file === name ? context.refusal : null;
  const asked = new Set([preview.refusal, ofRun, ...warnings].flatMap((message) => message?.asks ?? []));
  const opened = new Set([...node.querySelectorAll("details[open]")].map((details) => details.className));
  const focused = node.contains(document.activeElement) && document.activeElement.name;

  const line = (kind, message) => message
    && element("p", kind, message.text.startsWith(`${name}: `) ? capitalised(message.text.slice(name.length + 2)) : message.text);
  const change = (changed) => context.choose(file.id, Object.assign(choices, changed));
  function setOptions(changed) {
    const entries = Object.entries({ ...choices.options, ...changed });
    change({ options: Object.fromEntries(entries.filter(([, value]) => value !== null)) });
  }
  function menu(control, title, entries, value, onchange) {
    if (value !== "" && !entries.some(([own]) => own === value)) entries.push([value, value]);
    const options = entries.map(([own, words]) => tag("option", { value: own, selected: own === value }, words));
    const select = tag("select", { name: control, ariaLabel: title, onchange: () => onchange(select.value) }, ...options);
    return element("label", asked.has(control) ? "asked" : "", title, select);
  }
  const optionMenu = (control, title, entries, usual = asked.has(control) ? "Choose…" : "Automatic") => menu(
    control, title, [["", usual], ...entries], String([choices.options[control]].flat()[0] ?? ""),
    (value) => setOptions({ [control]: value || null }));
  const folded = (kind, title, isOpen, ...children) =>
    tag("details", { className: kind, open: isOpen || opened.has(kind) }, element("summary", "", title), ...children);

  function columnMenu(control) {
    const isChosen = control in choices.options, found = !isChosen && preview.found?.[control];
    const entries = preview.columns.map(({ value, name, example }) =>
      [value, isChosen && choices.options[control].includes(value) ? name : dotted(name, shortened(example))]);
    const isRead = !isChosen && preview.cells?.[control]?.some(Boolean);
    return optionMenu(control, COLUMNS[control], entries,
      found || (isRead ? "the export’s own field" : isChosen || preview.refusal ? undefined : "None found"));
  }

  function meaningMenu({ value, count, means }) {
    const words = MEANINGS[choices.role], holds = (option) => choices.options[option]?.includes(value);
    const chosen = Object.keys(words).find(holds) ?? OPTION_OF[means] ?? "";
    const entries = [...(chosen ? [] : [["", "Choose…"]]), ...Object.entries(words)];
    const label = menu(`means ${value}`, `“${value}”, in ${counted(count, "row")}`, entries, chosen, (picked) => setOptions(
      Object.fromEntries(Object.keys(words).map((option) => [option, [
        ...(choices.options[option] ?? []).filter((other) => other !== value), ...(option === picked ? [value] : []),
      ]]))));
    label.classList.toggle("asked", !chosen && asked.has("misinfo_value"));
    return label;
  }

  const dayMenu = () => menu("labels_day", "Day of the ids", [
    ["", "Automatic"], ...(context.hasNewPosts ? [["new", "The posts that are being added"]] : []),
    ...context.days.toReversed().map((day) => [String(day.number), dotted(day.date, day.name)]),
  ], choices.day ?? "", (day) => change({ day: day || null }));

  const randomBox = () => element("label", "tick",
    tag("input", { type: "checkbox", name: "random", checked: choices.random, onchange: (event) => change({ random: event.target.checked }) }),
    element("span", "", "These labels are a random sample of the posts",
      element("span", "note", "Only if nobody picked which posts to label. They then measure the share of misinformation.")));

  const placing = [
    (preview.sheets?.length > 1 || choices.options.sheet) && optionMenu("sheet", "Sheet", (preview.sheets ?? []).map((sheet) => [sheet, sheet])),
    ...(preview.columns ? CHOSEN_FOR[choices.role].map(columnMenu) : []),
    (preview.has_bare_ids || choices.day) && context.days.length > 0 && dayMenu(),
  ];
  const body = file.preview && tag("fieldset", { disabled: file.is_busy },
    line("refusal", preview.refusal ?? ofRun),
    ...warnings.map((note) => line("warning", note)),
    element("div", "controls", ...placing),
    preview.cells && rowsTable(preview.cells),
    MEANINGS[choices.role] && preview.values?.length > 0 && element("fieldset", "",
      element("legend", "", "What the labels mean"), element("div", "controls wide", ...preview.values.map(meaningMenu))),
    choices.role === "labels" && randomBox(),
    folded("format", "How the file is read", FORMAT_CONTROLS.some((control) => asked.has(control)),
      element("div", "controls wide",
        choices.role === "posts" && optionMenu("date_order", "Date order", [["day-first", "Day first: 05/03 is in March"], ["month-first", "Month first: 05/03 is in May"]]),
        optionMenu("encoding", "Encoding", Object.entries(ENCODINGS).map(([code, script]) => [code, `${script} (${code})`])),
        optionMenu("no_header", "First row", [["true", "Is a post, not a header"]]),
        optionMenu("quotes", "Quotes", [["enclose", "A quoted cell may span lines"], ["plain", "Each line is a row"]])),
      ...notes.filter((note) => !note.is_warning && !preview.refusal).map((note) => line("note", note))));

  const roleMenu = choices.role && !file.is_used && tag("select",
    { name: "role", ariaLabel: "This file holds", disabled: file.is_busy, onchange: (event) => change({ role: event.target.value }) },
    ...Object.entries(ROLES).map(([value, words]) => tag("option", { value, selected: value === choices.role }, words)));
  const remove = !file.is_used && !file.is_busy
    && Object.assign(link("Remove", () => context.remove(file.id)), { name: "remove", ariaLabel: `Remove ${name}` });
  node.replaceChildren(tag("section", { className: file.is_read ? "file" : "file reading", ariaLabel: name },
    element("div", "row",
      element("div", "title", tag("h2", { dir: "auto" }, name), element("p", "note", facts(file))), roleMenu, remove),
    file.isSending && !file.is_whole && tag("progress", { ariaLabel: "Uploading" }),
    body && (file.is_used ? folded("used", "See or correct its columns", Boolean(preview.refusal ?? ofRun), body) : body)));
  if (focused) [...node.querySelectorAll("[name]")].find((control) => control.name === focused)?.focus({ preventScroll: true });
}

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const shortened = (text) => text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE)}…` : text;

function facts({ preview, choices, size, by, isSending, is_whole, is_read, is_used }) {
  const { count, rows } = preview ?? {};
  const read = count === undefined ? "" : counted(count, NOUNS[choices.role]) + (rows > count ? ` in ${counted(rows, "row")}` : "");
  const arriving = isSending ? "Uploading…" : "Has not all arrived";
  return dotted(is_used && "In the last run", !is_whole ? arriving : is_read ? read : "Reading…", megabytes(size), by && `added by ${by}`);
}

function rowsTable(cells) {
  const shown = Object.keys(COLUMNS).filter((column) => cells[column]?.some(Boolean));
  function cell(column, words) {
    const isLabel = ["misinformation", "reliable"].includes(words) && column === "label_column";
    const td = element("td", column, words && (isLabel ? pill(words) : postText(words)));
    td.dataset.name = COLUMNS[column];
    return td;
  }
  return tag("table", { ariaLabel: "The first rows, as they are read" },
    element("thead", "", element("tr", "", ...shown.map((column) => element("th", column, COLUMNS[column])))),
    element("tbody", "", ...cells.text_column.map((_, row) => element("tr", "", ...shown.map((column) => cell(column, cells[column][row]))))));
}
