import { KMS } from "../cloud/apis.ts";
import type { Site } from "./contract.ts";

interface Login {
  password?: string;
  kms_encrypted_password?: string;
}

/** The values with their password in clear. Only for the body of the call that is about to be made. */
export async function withClearPassword<Values extends Login>(
  site: Site,
  values: Values,
  context?: Record<string, string>,
): Promise<Values> {
  const { password, kms_encrypted_password: blob } = values;
  if (password) return { ...values, password: await site.vault.open(password) };
  if (!blob) return values;
  const query = {
    CiphertextBlob: blob,
    EncryptionContext: context && Object.keys(context).length > 0 ? context : undefined,
  };
  const { Plaintext } = await site.call<{ Plaintext: string }>(KMS.Decrypt, { query });
  return { ...values, kms_encrypted_password: undefined, password: Plaintext };
}
