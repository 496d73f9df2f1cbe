// The rules that Toolgate itself has, as demands and audit events name them.

export const FLOW_RULE = 'untrusted-then-outbound';
export const CONTAINMENT_RULE = 'contained-after-alert';
