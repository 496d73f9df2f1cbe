import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { pages, proseOf, root } from './pages.ts';

const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page) =>
  [...proseOf(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)]+))?[)"]/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));

const leadsSomewhere = ({ file, anchor }) =>
  existsSync(join(root, file)) && (!anchor || anchorsOf(file).includes(anchor));

test.each([...pages, 'CHANGELOG.md', 'SECURITY.md'])('the links in %s lead to a file and a heading', (page) => {
  expect(linksOf(page).filter((link) => !leadsSomewhere(link))).toEqual([]);
});

test('the index lists every page', () => {
  const listed = linksOf('docs/README.md').map(({ file }) => file);
  expect(pages.filter((page) => !page.endsWith('README.md') && !listed.includes(page))).toEqual([]);
});

test('the source files that the architecture names exist', () => {
  const sources = ['apps', 'packages']
    .flatMap((folder) => readdirSync(join(root, folder)).map((name) => join(root, folder, name, 'src')))
    .filter((src) => existsSync(src))
    .flatMap((src) => readdirSync(src, { recursive: true }).map((file) => join(src, file)));
  const named = readFileSync(join(root, 'docs/architecture.md'), 'utf8').match(/(?<=`)[\w./-]+\.ts(?=`)/g);
  expect(named.filter((name) => !sources.some((file) => file.endsWith(`/${name}`)))).toEqual([]);
});
