/** `runtime.ts` as the text of a script that declares `runtime`. `scripts/bundle.js` writes it. */
export const RUNTIME: string;
