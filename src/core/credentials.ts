/** `text` with the user and password of any address hidden. A password may hold any sign, so this takes the last `@`. */
export function withoutCredentials(text: string): string {
  return text.replace(/(\w:\/\/).*@/, '$1***@');
}
