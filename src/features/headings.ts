/** A column's name as words in lower case, with one space between them: `storeID` and `STORE_ID` give `store id`. */
export function headingWords(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .replaceAll("'", '')
    .replace(/[\s!-/:-@[-`{-~]+/g, ' ')
    .trim()
    .toLowerCase();
}
