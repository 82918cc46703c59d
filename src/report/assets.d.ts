// `scripts/report-assets.js` writes these from the files in `page/`.

export const STYLE: string;
export const SCRIPT: string;
/** As a content security policy spells it. */
export const SCRIPT_HASH: string;
