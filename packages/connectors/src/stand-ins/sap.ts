import { odataFilter, type Row } from './odata.ts';
import { type Answer, type Asked, basic, type Route, StandIn } from './stand-in.ts';

const USER = 'TOOLGATE';
const MAX_PAGE = 20;
const DATE = `/Date(${Date.UTC(2026, 1, 16)})/`;

export const sampleBillingDocument = (BillingDocument: string, BillingDocumentType = 'F2'): Row => ({
  BillingDocument,
  BillingDocumentType,
  BillingDocumentDate: DATE,
  BillingDocumentIsCancelled: false,
  AccountingPostingStatus: 'C',
  InvoiceClearingStatus: 'A',
  SoldToParty: '1001',
  TransactionCurrency: 'EUR',
  TotalNetAmount: '1000.50',
  TaxAmount: '190.10',
  TotalGrossAmount: '1190.60',
  to_Item: {
    results: [
      {
        BillingDocumentItemText: '[Sample] Dough mixer',
        BillingQuantity: '2',
        BillingQuantityUnit: 'PC',
        NetAmount: '1000.50',
      },
    ],
  },
});

const supplierInvoice = (FiscalYear: string, SupplierInvoiceIsCreditMemo: string): Row => ({
  SupplierInvoice: '5100000001',
  FiscalYear,
  SupplierInvoiceIsCreditMemo,
  SupplierInvoiceStatus: '5',
  ReverseDocument: '',
  DocumentDate: DATE,
  InvoicingParty: '2001',
  DocumentCurrency: 'JPY',
  InvoiceGrossAmount: '125000',
  to_SuplrInvcItemPurOrdRef: {
    results: [{ SupplierInvoiceItemText: '[Sample] Flour', SupplierInvoiceItemAmount: '100000' }],
  },
  to_SupplierInvoiceItemGLAcct: {
    results: [
      {
        SupplierInvoiceItemText: '[Sample] Freight',
        SupplierInvoiceItemAmount: '30000',
        DebitCreditCode: 'S',
        Quantity: '2',
      },
      { SupplierInvoiceItemText: '[Sample] Rebate', SupplierInvoiceItemAmount: '5000', DebitCreditCode: 'H' },
    ],
  },
});

/** The billing and supplier invoice services of SAP S/4HANA, over OData v2. */
export class SapStandIn extends StandIn {
  readonly secrets = { SAP_PASSWORD: 'sample-sap-password' };
  readonly sets: Record<string, Row[]> = {
    A_BillingDocument: [
      sampleBillingDocument('90001042'),
      sampleBillingDocument('90001043', 'G2'),
      sampleBillingDocument('90001044', 'F5'),
    ],
    A_SupplierInvoice: [supplierInvoice('2026', ''), supplierInvoice('2025', 'X')],
  };

  protected readonly routes: Route[] = [
    [/^GET \/sap\/opu\/odata\/sap\/\w+\/(\w+)$/, (asked, set) => this.#list(asked, set)],
    [
      /^GET \/sap\/opu\/odata\/sap\/\w+\/(\w+)\((.+)\)$/,
      (_, set, key) => {
        const filter = key.replace(/^'/, "BillingDocument='").replaceAll('=', ' eq ').replace(',', ' and ');
        const d = this.sets[set]!.find(odataFilter(filter));
        return d ? { body: { d } } : this.error(404, `Resource not found for segment '${set}Type'`);
      },
    ],
  ];

  /** The server's part of a toolgate.yaml. */
  config(options: object = {}) {
    const account = { username: USER, password: { secret: 'SAP_PASSWORD' } };
    return { connector: 'erp', options: { system: 'sap', url: this.url, ...account, ...options } };
  }

  protected error(status: number, value: string): Answer {
    return { status, body: { error: { code: `SAMPLE/${status}`, message: { lang: 'en', value } } } };
  }

  protected refusal({ headers }: Asked): Answer | undefined {
    return headers.authorization === basic(USER, this.secrets.SAP_PASSWORD) ? undefined : { status: 401 };
  }

  #list(asked: Asked, set: string): Answer {
    const { $filter, $skip = '0', $top = '5000' } = asked.query;
    const wanted = this.sets[set]!.filter(odataFilter($filter)).slice(Number($skip), Number($skip) + Number($top));
    const rest = { $skip: Number($skip) + MAX_PAGE, $top: Number($top) - MAX_PAGE };
    const __next = wanted.length > MAX_PAGE ? this.link(asked, rest) : undefined;
    return { body: { d: { results: wanted.slice(0, MAX_PAGE), __next } } };
  }
}
