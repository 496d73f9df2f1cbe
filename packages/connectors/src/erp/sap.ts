import type { OptionsOf } from '../declaration.ts';
import { Api } from '../kit/api.ts';
import type { System } from '../kit/serve.ts';
import { Declined, orMissing } from '../kit/trouble.ts';
import { type DocumentType, type erp, isPurchase } from './declaration.ts';
import { allOf, type Entity, type Ledger, literal, PAGE_SIZE, textIn } from './ledger.ts';

const MAX_NUMBER_LENGTH = 10;

function billingStatus(entity: Entity): string {
  if (entity.BillingDocumentIsCancelled) return 'Canceled';
  if (entity.AccountingPostingStatus !== 'C') return 'Not posted';
  return entity.InvoiceClearingStatus === 'C' ? 'Cleared' : 'Posted';
}

/** Blank is posted online, and 4 is posted but not completed. */
const POSTED: unknown[] = ['', '4', '5'];

function supplierStatus(entity: Entity): string {
  if (entity.ReverseDocument) return 'Reversed or a reversal';
  return POSTED.includes(entity.SupplierInvoiceStatus) ? 'Posted' : 'Not posted';
}

const billing = {
  set: 'API_BILLING_DOCUMENT_SRV/A_BillingDocument',
  key: ['BillingDocument'],
  kind: 'BillingDocumentType',
  date: 'BillingDocumentDate',
  party: 'SoldToParty',
  currency: 'TransactionCurrency',
  total: 'TotalGrossAmount',
  statusOf: billingStatus,
  line: { text: 'BillingDocumentItemText', net: 'NetAmount' },
  lines: [{ name: 'to_Item', quantity: 'BillingQuantity', unit: 'BillingQuantityUnit' }],
};

const supplier: typeof billing = {
  set: 'API_SUPPLIERINVOICE_PROCESS_SRV/A_SupplierInvoice',
  key: ['SupplierInvoice', 'FiscalYear'],
  kind: 'SupplierInvoiceIsCreditMemo',
  date: 'DocumentDate',
  party: 'InvoicingParty',
  currency: 'DocumentCurrency',
  total: 'InvoiceGrossAmount',
  statusOf: supplierStatus,
  line: { text: 'SupplierInvoiceItemText', net: 'SupplierInvoiceItemAmount' },
  lines: [
    { name: 'to_SuplrInvcItemPurOrdRef', quantity: 'QuantityInPurchaseOrderUnit', unit: 'PurchaseOrderQuantityUnit' },
    { name: 'to_SupplierInvoiceItemGLAcct', quantity: 'Quantity', unit: 'QuantityUnit' },
  ],
};

const serviceOf = (type: DocumentType) => (isPurchase(type) ? supplier : billing);

function invoiceOf(type: DocumentType, entity: Entity) {
  const { key, date, party, currency, total, statusOf } = serviceOf(type);
  const millis = /-?\d+/.exec(textIn(entity, date) ?? '')?.[0];
  return {
    type,
    id: key.map((field) => textIn(entity, field)).join('/'),
    number: textIn(entity, key[0]!)!,
    status: statusOf(entity),
    date: millis && new Date(Number(millis)).toISOString().slice(0, 10),
    partyNumber: textIn(entity, party)!,
    currency: textIn(entity, currency)!,
    net: textIn(entity, 'TotalNetAmount'),
    tax: textIn(entity, 'TaxAmount'),
    total: textIn(entity, total),
  };
}

/** A line to a ledger account has no sign. It reduces an invoice if it is a credit (H), and a credit memo if a debit (S). */
const signOf = (type: DocumentType, line: Entity) =>
  line.DebitCreditCode === (type === 'purchase_credit_memo' ? 'S' : 'H') ? '-' : '';

export function sap(options: OptionsOf<typeof erp> & { system: 'sap' }, system: System): Ledger {
  const api = new Api(system, {
    errorOf: (body) => body.error.message.value,
    rights: 'read access to the OData service of these documents',
  });
  const always = { $format: 'json', 'sap-client': options.client };
  /** One entity set holds several types of document, which these values of its `kind` field tell apart. */
  const kinds = { ...options.billingTypes, purchase_invoice: [''], purchase_credit_memo: ['X'] };
  const isOfType = (type: DocumentType, entity: Entity) => kinds[type].includes(textIn(entity, serviceOf(type).kind)!);

  return {
    async find(call, type, { number, partyNumber, partyName, from, to }, skip = '0') {
      if (partyName) throw new Declined('SAP cannot search invoices by name. Give partyNumber instead.');
      // SAP answers a longer value with an error.
      if ([number, partyNumber].some((value = '') => value.length > MAX_NUMBER_LENGTH)) return { items: [] };
      const { set, key, kind, date, party } = serviceOf(type);
      const $filter = allOf(
        `(${kinds[type].map((value) => `${kind} eq ${literal(value)}`).join(' or ')})`,
        number && `${key[0]} eq ${literal(number)}`,
        partyNumber && `${party} eq ${literal(partyNumber)}`,
        from && `${date} ge datetime'${from}T00:00:00'`,
        to && `${date} le datetime'${to}T00:00:00'`,
      );
      const $orderby = [date, ...key].map((field) => `${field} desc`).join();
      const { d } = await api.read<{ d: { results: Entity[]; __next?: string } }>(call, `/sap/opu/odata/sap/${set}`, {
        query: { ...always, $filter, $orderby, $top: PAGE_SIZE, $skip: skip },
      });
      // Behind a proxy, the link in __next names an inner host.
      const hasMore = d.__next !== undefined || d.results.length === PAGE_SIZE;
      return {
        items: d.results.filter((each) => isOfType(type, each)).map((each) => invoiceOf(type, each)),
        next: hasMore ? String(Number(skip) + d.results.length) : undefined,
      };
    },

    async get(call, type, id) {
      const { set, key, lines, line } = serviceOf(type);
      const values = id.split('/');
      if (values.length !== key.length || !values.every((value) => /^[\w-]{1,10}$/.test(value))) return undefined;
      const address = key.map((field, index) => `${field}=${literal(values[index]!)}`).join();
      const query = { ...always, $expand: lines.map(({ name }) => name).join() };
      const found = await orMissing(api.read<{ d: Entity }>(call, `/sap/opu/odata/sap/${set}(${address})`, { query }));
      if (!found || !isOfType(type, found.d)) return undefined;
      return {
        ...invoiceOf(type, found.d),
        lines: lines.flatMap(({ name, quantity, unit }) =>
          (found.d[name] as { results: Entity[] }).results.map((each) => ({
            description: textIn(each, line.text),
            quantity: textIn(each, quantity),
            unit: textIn(each, unit),
            net: textIn(each, line.net)?.replace(/^(?=\d)/, signOf(type, each)),
          })),
        ),
      };
    },
  };
}
