import { accountIn, groupsIn, ToolgateError } from '@toolgate/contracts';
import type { ProviderIdentity } from '../../users/user.types.ts';

export type Claims = Record<string, unknown>;

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';
/** Some providers send booleans as text. */
const isTrue = (value: unknown) => value === true || value === 'true';

export function identityFrom(claims: Claims, issuer: string, groupsClaim: string): ProviderIdentity {
  if ((claims._claim_names as Claims | undefined)?.[groupsClaim]) {
    throw new ToolgateError(
      'TOO_MANY_GROUPS',
      'You are in too many groups for the identity provider to list them.',
      'An admin can have it send only the groups that are assigned to this application.',
    );
  }
  const subject = String(claims.sub);
  return {
    issuer,
    subject,
    account: accountIn(claims) ?? null,
    email: [claims.email, claims.preferred_username].find(isText) ?? subject,
    // Entra ID has no email_verified. Its xms_edov says that the owner of the address's domain vouches for it.
    emailVerified: isText(claims.email) && isTrue(claims.email_verified ?? claims.xms_edov),
    groups: groupsIn(claims, groupsClaim),
  };
}
