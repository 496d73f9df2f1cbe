/** A query for this user's id, and for the other ids of their account at the identity provider. */
export const samePerson = (id: string): string =>
  `SELECT ${id}::text UNION SELECT other.id FROM users AS one JOIN users AS other USING (issuer, account)
   WHERE one.id = ${id}`;
