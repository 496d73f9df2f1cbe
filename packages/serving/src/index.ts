export { ServerCertificate, type TlsFiles } from './certificate.ts';
export { type ProxyTrust, proxyTrustOf, senderOf } from './proxies.ts';
export { redisTlsOf } from './redis.ts';
export { urlOf } from './url.ts';
export * from './expiry.ts';
export * from './warnings.ts';
