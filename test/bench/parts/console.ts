import { launchChromium } from '@toolgate/testkit';
import type { Browser } from 'playwright-core';
import type { FilledPlane } from '../plane/filled-plane.ts';
import { printWorst } from '../report.ts';
import { sum } from '../usage.ts';

/** Runs in the page. Gives the time at which it has its heading, and nothing stands in for data. */
const SHOWN_AT = `new Promise((resolve, reject) => {
  const shown = 'body:has(main h1):not(:has([aria-label=Loading], [aria-busy=true]))';
  setInterval(() => document.querySelector(shown) && resolve(performance.now()), 10);
  setTimeout(() => reject(new Error(location.pathname + ' did not show within a minute.')), 60000);
})`;
const MENU = 'nav a[href^="/"]';
const detailPages = ['/servers/server0', '/agents/agent0'];

/** A browser with an empty cache, signed in. */
async function pageFor(browser: Browser, url: string, cookie: string) {
  const page = await browser.newPage({ baseURL: url, reducedMotion: 'reduce' });
  const [name, value] = cookie.split('=') as [string, string];
  await page.context().addCookies([{ name, value, url }]);
  return page;
}

async function visit(browser: Browser, url: string, cookie: string, path: string) {
  await using page = await pageFor(browser, url, cookie);
  await page.goto(path, { waitUntil: 'commit' });
  const ms = await page.evaluate<number>(SHOWN_AT);
  const loaded = await page.evaluate<{ name: string; transferSize: number }[]>(
    'performance.getEntries().filter((entry) => entry.transferSize).map((entry) => entry.toJSON())',
  );
  const kilobytes = (isData: boolean) =>
    sum(loaded.filter(({ name }) => name.endsWith('/graphql') === isData).map((each) => each.transferSize)) / 1000;
  return { ms, code: kilobytes(false), data: kilobytes(true) };
}

async function menuOf(browser: Browser, url: string, cookie: string): Promise<string[]> {
  await using page = await pageFor(browser, url, cookie);
  await page.goto('/');
  await page.evaluate(SHOWN_AT);
  return await Promise.all((await page.locator(MENU).all()).map(async (link) => (await link.getAttribute('href'))!));
}

/** Opens each page of the menu as an admin, until its content shows. */
export async function consolePages({ tenants }: FilledPlane): Promise<void> {
  await using browser = await launchChromium();
  const { url } = tenants[0].tenant;
  const cookies = [tenants[0].session.cookie, tenants[1].session.cookie] as const;
  const rows = [];
  for (const path of [...(await menuOf(browser, url, cookies[0])), ...detailPages]) {
    const [small, large] = [await visit(browser, url, cookies[0], path), await visit(browser, url, cookies[1], path)];
    rows.push({
      '': path,
      'Small, ms': small.ms,
      'Large, ms': large.ms,
      'Large ÷ small': large.ms / small.ms,
      'Code, KB': small.code,
      'Data, small, KB': small.data,
      'Data, large, KB': large.data,
    });
  }
  const sizes = tenants.map(({ size }) => size.toLocaleString('en')).join(' and ');
  printWorst(`Console pages, in tenants with ${sizes} rows`, rows, 'Large, ms');
}
