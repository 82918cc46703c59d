// Takes docs/playground.png. It needs a build and Chromium.

import { launchChromium, serve } from '../test/support/browser.js';
import { DIGITS, draw, startPlayground, status } from '../test/support/playground.js';

const mirror = await serve({});
const server = await startPlayground(mirror.url);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 808 } });
  await page.goto(server.url);
  await status(page, /^Trained/);
  await draw(page, DIGITS[3], { left: 0.1, top: 0.16, side: 0.66 });
  await page.locator('#prediction', { hasText: '3' }).waitFor();
  await page.screenshot({ path: 'docs/playground.png' });
} finally {
  await browser.close();
  server.close();
  mirror.close();
}
