/** Whether a host, as in a URL or `--host`, is this machine whatever DNS says. */
export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
