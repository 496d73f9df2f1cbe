import { randomUUID } from 'node:crypto';
import { LosslessNumber } from 'lossless-json';
import type { EntraStandIn } from './entra.ts';
import { odataFilter, type Row } from './odata.ts';
import { SAMPLE_INVOICE, sampleCustomer } from './samples.ts';
import { type Answer, type Asked, type Route, StandIn } from './stand-in.ts';

const COMPANY = '00000000-0000-4000-8000-000000000001';
const MAX_PAGE = 20;
const amount = (digits: string) => new LosslessNumber(digits);

/** Business Central's API v2.0. Amounts are JSON numbers, as they are there. */
export class BusinessCentralStandIn extends StandIn {
  readonly sets: Record<string, Row[]> = {
    salesInvoices: [],
    salesCreditMemos: [],
    purchaseInvoices: [],
    purchaseCreditMemos: [],
  };

  protected readonly routes: Route[] = [
    [/^GET .*\/api\/v2\.0\/companies\([\w-]+\)\/(\w+)$/, (asked, set) => this.#list(asked, set)],
    [
      /^GET .*\/api\/v2\.0\/companies\([\w-]+\)\/(\w+)\(([\da-f-]{36})\)$/,
      ({ query }, set, id) => {
        const { lines, ...row } = this.sets[set]!.find((each) => each.id === id) ?? {};
        if (!lines) return this.error(404, 'The record does not exist.');
        return { body: { ...row, ...(query.$expand === set.replace(/s$/, 'Lines') && { [query.$expand]: lines }) } };
      },
    ],
  ];

  constructor(private readonly entra: EntraStandIn) {
    super();
    this.add('salesInvoices', SAMPLE_INVOICE);
    this.add('salesInvoices', 'INV-1017', { customerNumber: 'C-1002', customerName: "Sample O'Brien & Sons" });
    this.add('salesCreditMemos', 'CM-204');
    this.add('purchaseInvoices', 'PI-7001');
  }

  get secrets() {
    return { ERP_CLIENT_SECRET: this.entra.clientSecret };
  }

  /** The server's part of a toolgate.yaml. */
  config(options: object = {}) {
    const app = this.entra.appOptions('ERP_CLIENT_SECRET');
    return {
      connector: 'erp',
      options: { system: 'business-central', url: this.url, company: COMPANY, ...app, ...options },
    };
  }

  add(set: string, number: string, changes: Row = {}, total = '1190.60'): Row {
    const sales = set.startsWith('sales');
    const price = {
      [sales ? 'unitPrice' : 'unitCost']: amount('520.25'),
      amountExcludingTax: amount('1040.50'),
      netAmount: amount('1000.50'),
    };
    const row = {
      id: randomUUID(),
      number,
      [set.endsWith('Invoices') ? 'invoiceDate' : 'creditMemoDate']: '2026-02-16',
      dueDate: '2026-03-18',
      ...(sales
        ? { customerNumber: sampleCustomer.number, customerName: sampleCustomer.name }
        : { vendorNumber: 'V-2001', vendorName: 'Sample Mill' }),
      status: 'Paid',
      currencyCode: 'EUR',
      discountAmount: amount('40.00'),
      totalAmountExcludingTax: amount('1000.50'),
      totalTaxAmount: amount('190.10'),
      totalAmountIncludingTax: amount(total),
      ...(set === 'salesInvoices' && { remainingAmount: 0 }),
      lines: [{ description: '[Sample] Dough mixer', quantity: 2, unitOfMeasureCode: 'PCS', ...price }],
      ...changes,
    };
    this.sets[set]!.push(row);
    return row;
  }

  protected error(status: number, message: string): Answer {
    return { status, body: { error: { code: `Error${status}`, message } } };
  }

  protected refusal(asked: Asked): Answer | undefined {
    const accepted = this.entra.grantOf(asked)?.scopes.includes('https://api.businesscentral.dynamics.com/.default');
    return accepted ? undefined : this.error(401, 'The server has rejected the client credentials.');
  }

  #list(asked: Asked, set: string): Answer {
    const { $filter, $schemaversion } = asked.query;
    if ($filter?.includes('contains(tolower(') && $schemaversion !== '2.1')
      throw new Error('Functions cannot be nested.');
    const found = this.sets[set]!.filter(odataFilter($filter));
    const wanted = Number(/maxpagesize=(\d+)/.exec(String(asked.headers.prefer))?.[1] ?? MAX_PAGE);
    const start = Number(asked.query.$skiptoken ?? 0);
    const end = start + Math.min(wanted, MAX_PAGE);
    const value = found.slice(start, end).map((row) => ({ ...row, lines: undefined }));
    return {
      body: { value, '@odata.nextLink': end < found.length ? this.link(asked, { $skiptoken: end }) : undefined },
    };
  }
}
