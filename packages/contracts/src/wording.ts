const digits = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

/** For a sentence, where a fraction matters only below 10. */
export const amount = (value: number): string => digits.format(value >= 10 ? Math.round(value) : value);

export const counted = (value: number, noun: string): string =>
  `${amount(value)} ${noun}${amount(value) === '1' ? '' : noun.endsWith('s') ? 'es' : 's'}`;

export function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${amount(bytes / 1000 ** power)} ${['bytes', 'kB', 'MB', 'GB', 'TB'][power]}`;
}
