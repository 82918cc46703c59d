/** A value as JavaScript source, in ASCII, so that neither a `</script>` nor a page's encoding can change it. */
export function literal(value: unknown): string {
  return JSON.stringify(value).replace(
    /[<\x7f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
