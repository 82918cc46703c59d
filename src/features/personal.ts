// Columns that identify a person. A model would learn them by heart, and its file would give them away.

import { listOf } from '../data/cells/lists.js';
import { headingWords } from './headings.js';
import { ADDRESSES } from './tokens.js';

/** What the column holds, for the message. */
export type PersonalData =
  'names' | 'e-mail addresses' | 'phone numbers' | 'identity or account numbers' | 'addresses' | 'passwords';

const PEOPLE =
  'customer|client|patient|employee|passenger|student|person|contact|member|applicant|owner|user|guest|author|holder|buyer|recipient|sender|candidate|participant|respondent|donor|borrower|tenant|manager|doctor|physician|nurse|teacher|driver|spouse|mother|father';
const NAME_KINDS = 'first|last|full|given|family|middle|maiden|sur|fore|nick';
const NAME_HEADING = new RegExp(
  `(?:^| )(?:(?:${NAME_KINDS}|${PEOPLE}) ?names?|name (?:of )?(?:${NAME_KINDS}|${PEOPLE})|[fl]name|(?:vor|nach)name|apellidos?|pr[eé]nom|姓名|氏名|фио|фамилия)$`,
);
const MAYBE_NAME_HEADING = new RegExp(`^(?:(?:legal |display )?name|nom|nombre|nome|naam|${PEOPLE})$`);
/** Under these, capitalised words name a thing or a place, even one that is called after a person. */
const THING_HEADING =
  /(?:^| )(?:title|product|item|brand|make|model|company|team|school|city|town|county|state|country|region|district|neighbou?rhood|location|station|airport|species|category|song|album|movie|game|version)(?: name)?$/;
/** `has_first_name` and `is_mobile` say something of a person, but not who. */
const QUESTION_HEADING = /^(?:has|is) /;
const PASSWORD_HEADING = /(?:^| )(?:password|passwd|pwd|passphrase|api key|access token)(?: hash)?$/;
const PHONE_HEADING =
  /(?:^| )(?:(?:tele|cell ?)?phone|mobile|cell|tel|fax|msisdn|telefon[oe]?|whatsapp|contact(?= n))(?: (?:number|no|nr|num|home|work|mobile|\d))?$/;
const IDENTITY_HEADING =
  /(?:^| )(?:ssn|sin|nino?|nid|nric|cpf|dni|nif|bsn|pesel|aadhaa?r|iban|mrn|passport|social security|(?:national|tax|citizen|personal) (?:id|identity|insurance)|(?:drivers?|driving) licen[cs]e|credit card|(?:card|account|acct|nhs|cc|identity) (?=n))(?: ?(?:number|no|nr|num|id))?$/;
const ADDRESS_HEADING = /(?:^| )(?:address|addr|street|adresse)(?: (?:line )?\d)?$/;

const EMAIL = new RegExp(`^(?:[^<]{0,60}<|mailto:)?(?:${ADDRESSES.email.source})>?$`, 'iu');
const IP = new RegExp(`^(?:${ADDRESSES.ip.source}|(?=.*[\\da-f]{4})[\\da-f:]+::[\\da-f:]+)$`, 'i');
const STREET = new RegExp(`^(?:${ADDRESSES.address.source})(?:[.,]|$| apt| suite| unit)`, 'i');
/** A house number after the street, or an American state and ZIP code at the end. */
const OTHER_STREET =
  /^\D{2,40}(?:stra(?:ß|ss)e|str\.|weg|gasse|straat|gatan) \d|^\d+ .*, [A-Z]{2} \d{5}(?:-\d{4})?$/;
const PHONE =
  /^(?:\+\d{1,3}(?:[ ()./-]{1,2}\d{1,8}){2,5}|\+\d{1,3} ?\d{9,11}|\(\d{2,4}\) ?\d{3,4}[ -]?\d{4}|\d{3}[.-]\d{3}[.-]\d{4}|0[1-9](?:[ .]\d\d){4}|0[1-9]\d{1,3} \d{3,4} ?\d{3,4})(?: ?(?:x|ext\.?) ?\d+)?$/;
/** American, British and Brazilian identity numbers, and IBANs. */
const IDENTITY =
  /^(?:\d{3}-\d\d-\d{4}|[A-Z]{2}(?: ?\d\d){3} ?[A-D]|\d{3}\.\d{3}\.\d{3}-\d\d|[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30})$/;
const NAME_PART = String.raw`(?:\p{Lu}[\p{Ll}\p{M}'’-]+(?:\p{Lu}\p{Ll}+)?\.?|\p{Lu}\.?|O['’]\p{L}+|van|von|de[lnr]?|d[aio]|l[ae]|bin|al)`;
const FULL_NAME = new RegExp(`^${NAME_PART}(?:,? ${NAME_PART}){1,4}(?: [("].*)?$`, 'u');
const FEW_WORDS = /^[^\s]+(?: [^\s]+){0,6}$/;
/** Common given names and titles, which tell people from products and places under any heading. */
const GIVEN_NAMES = new Set(
  `mr mrs ms miss dr adam ahmed aisha alan alex ali alice amanda amy ana andrea andrew angela anna anne anthony antonio
  ashley barbara ben betty bob brian carlos carol charles chen chris christopher dan daniel david deborah diana donald
  elena elizabeth emily emma eric eva fatima frank george grace hannah hans helen henry ivan jack jacob james jane jason
  jean jennifer jessica john jorge jose joseph joshua juan julia karen kate kenneth kevin kim laura li liam linda lisa
  lucas luis maria mark mary matthew melissa michael michelle mohammed muhammad nancy noah olga oliver olivia omar
  patricia paul pedro peter pierre priya rahul raj rebecca richard robert ryan sam sandra sara sarah scott sofia sophie
  stephanie stephen steven susan thomas timothy tom wei william yuki`.split(/\s+/),
);

/** `cells` are a sample of the column's distinct values, and `distinctShare` is their number over that of its rows. */
export function personalDataIn(
  name: string,
  cells: readonly string[],
  distinctShare: number,
): PersonalData | undefined {
  const words = headingWords(name);
  const heading = QUESTION_HEADING.test(words) ? '' : words;
  const isThing = THING_HEADING.test(heading);
  const share = (test: (cell: string) => boolean): number =>
    cells.filter((cell) => cell.length < 200 && test(cell)).length / cells.length;
  /** Patterns over all of Unicode are slow to compile, so a plain `sign` is looked for first. */
  const mostly = (pattern: RegExp, sign?: RegExp): boolean =>
    (!sign || mostly(sign)) && share((cell) => pattern.test(cell)) > 0.7;
  const haveDigits = (least: number): boolean =>
    share((cell) => cell.replace(/\D/g, '').length >= least && !/^\d*\.\d*$/.test(cell)) > 0.7;

  // A cell may list several, and a column may mix them with phone numbers.
  const areContacts = (cell: string): boolean =>
    EMAIL.test(cell) || listOf(cell).every((item) => EMAIL.test(String(item)) || PHONE.test(String(item)));
  if (share((cell) => cell.includes('@')) > 0.2 && share(areContacts) > 0.7) return 'e-mail addresses';
  if (PASSWORD_HEADING.test(heading) && cells.length > 2) return 'passwords';
  if (mostly(PHONE) || (PHONE_HEADING.test(heading) && haveDigits(7))) return 'phone numbers';
  if (
    mostly(IDENTITY) ||
    (IDENTITY_HEADING.test(heading) && haveDigits(5)) ||
    (cells.length >= 5 && share(isCardNumber) > 0.9)
  )
    return 'identity or account numbers';
  if (
    (!isThing && mostly(IP, /\d[.:]/)) ||
    mostly(OTHER_STREET) ||
    mostly(STREET, /^\d+\S* /) ||
    (ADDRESS_HEADING.test(heading) && haveDigits(1) && mostly(/\p{L}/u))
  )
    return 'addresses';
  if (NAME_HEADING.test(heading) && mostly(FEW_WORDS) && mostly(/\p{L}/u)) return 'names';
  if (isThing || !mostly(/^\D+$/)) return undefined;
  const isHeadedSo = MAYBE_NAME_HEADING.test(heading);
  const areGiven = share(hasGivenName) > 0.2;
  if (isHeadedSo && areGiven && mostly(FEW_WORDS)) return 'names';
  // Registers write names in capitals, and forms as they were typed.
  const isFullName = (cell: string): boolean =>
    FULL_NAME.test(cell) || ((isHeadedSo || areGiven) && FULL_NAME.test(titleCase(cell)));
  if (!mostly(/ /) || share(isFullName) <= 0.7) return undefined;
  const parts = cells.flatMap((cell) => cell.split(' '));
  const areShort = parts.length <= 3 * cells.length;
  if (areGiven && cells.length >= 5 && (areShort || mostly(FULL_NAME))) return 'names';
  // Makes and models share their first words, and titles their small ones. People's names are nearly all their own.
  const areVaried = distinctShare > 0.9 && cells.length >= 20 && new Set(parts).size > 0.5 * parts.length;
  return areShort &&
    ((isHeadedSo && (cells.length > 20 || distinctShare > 0.5)) ||
      (areVaried && parts.length < 2.3 * cells.length))
    ? 'names'
    : undefined;
}

/** `San Jose` and `St. Paul` are places. */
function hasGivenName(cell: string): boolean {
  const words = cell.toLowerCase().split(/[\s,.]+/, 3);
  return !/^(?:s[aã][no]|santa|saint|st)$/.test(words[0]) && words.some((word) => GIVEN_NAMES.has(word));
}

function titleCase(text: string): string {
  return text.toLowerCase().replace(/(?<=^| )./g, (first) => first.toUpperCase());
}

/** By its length and Luhn's check digit. */
function isCardNumber(cell: string): boolean {
  const digits = cell.replace(/[ -]/g, '');
  if (!/^[2-6]\d{14,18}$/.test(digits)) return false;
  const weighed = [...digits]
    .reverse()
    .map((digit, at) => (at % 2 ? ((2 * +digit) % 10) + Math.floor(+digit / 5) : +digit));
  return weighed.reduce((sum, digit) => sum + digit) % 10 === 0;
}
