import { z } from 'zod';
import type { OptionsOf } from '../declaration.ts';
import { Api, path } from '../kit/api.ts';
import type { System } from '../kit/serve.ts';
import { orMissing } from '../kit/trouble.ts';
import type { DocumentType, erp } from './declaration.ts';
import { allOf, type Entity, type Invoice, type Ledger, literal, PAGE_SIZE, textIn } from './ledger.ts';

const sales = { party: 'customer', price: 'unitPrice' };
const purchase = { party: 'vendor', price: 'unitCost' };
const kinds = {
  sales_invoice: { ...sales, entity: 'salesInvoice', date: 'invoiceDate' },
  sales_credit_memo: { ...sales, entity: 'salesCreditMemo', date: 'creditMemoDate' },
  purchase_invoice: { ...purchase, entity: 'purchaseInvoice', date: 'invoiceDate' },
  purchase_credit_memo: { ...purchase, entity: 'purchaseCreditMemo', date: 'creditMemoDate' },
};

/** Business Central writes a missing date as the first day of year 1. */
const dayIn = (entity: Entity, field: string) => (entity[field] === '0001-01-01' ? undefined : textIn(entity, field));

const invoiceOf = (type: DocumentType, entity: Entity): Invoice => ({
  type,
  id: textIn(entity, 'id')!,
  number: textIn(entity, 'number')!,
  status: textIn(entity, 'status')!.replaceAll('_x0020_', ' ').trim(),
  date: dayIn(entity, kinds[type].date),
  dueDate: dayIn(entity, 'dueDate'),
  partyNumber: textIn(entity, `${kinds[type].party}Number`)!,
  partyName: textIn(entity, `${kinds[type].party}Name`),
  currency: textIn(entity, 'currencyCode')!,
  net: textIn(entity, 'totalAmountExcludingTax'),
  tax: textIn(entity, 'totalTaxAmount'),
  total: textIn(entity, 'totalAmountIncludingTax'),
  remaining: textIn(entity, 'remainingAmount'),
});

export function businessCentral(
  options: OptionsOf<typeof erp> & { system: 'business-central' },
  system: System,
): Ledger {
  const company = path`/v2.0/${options.tenant}/${options.environment}/api/v2.0/companies(${options.company})`;
  const api = new Api(system, {
    // $top would cap the total, and give no next link.
    headers: { prefer: `odata.maxpagesize=${PAGE_SIZE}` },
    errorOf: (body) => body.error.message,
    rights: 'a permission set that reads these documents in this company',
  });
  return {
    async find(call, type, { number, partyNumber, partyName, from, to }, link) {
      const { entity, date, party } = kinds[type];
      const $filter = allOf(
        number && `number eq ${literal(number.toUpperCase())}`,
        partyNumber && `${party}Number eq ${literal(partyNumber.toUpperCase())}`,
        partyName && `contains(tolower(${party}Name),${literal(partyName.toLowerCase())})`,
        from && `${date} ge ${from}`,
        to && `${date} le ${to}`,
      );
      // Before schema version 2.1, one function inside another gives an undefined result.
      const query = { $filter, $orderby: `${date} desc,number desc`, $schemaversion: '2.1' };
      const page = await api.read<{ value: Entity[]; '@odata.nextLink'?: string }>(
        call,
        link ?? `${company}/${entity}s`,
        link ? {} : { query },
      );
      return { items: page.value.map((each) => invoiceOf(type, each)), next: page['@odata.nextLink'] };
    },

    async get(call, type, id) {
      if (!z.guid().safeParse(id).success) return undefined;
      const { entity, price } = kinds[type];
      const $expand = `${entity}Lines`;
      const found = await orMissing(api.read<Entity>(call, `${company}/${entity}s(${id})`, { query: { $expand } }));
      if (!found) return undefined;
      const lines = (found[$expand] as Entity[]).map((each) => ({
        description: textIn(each, 'description'),
        quantity: textIn(each, 'quantity'),
        unit: textIn(each, 'unitOfMeasureCode'),
        unitPrice: textIn(each, price),
        // Unlike amountExcludingTax it is after the invoice's discount, so the lines add up to the invoice.
        net: textIn(each, 'netAmount'),
      }));
      return { ...invoiceOf(type, found), lines };
    },
  };
}
