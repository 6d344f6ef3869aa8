/* Receipts, and the keys that check them. */
#include "compliance/history/access.h"
#include "compliance/receipts/receipt.h"
#include "server/api/history/routes.h"

#define PEM_TYPE "application/x-pem-file"

bool keys_receipt(struct exchange *exchange, struct error *err)
{
    AUTO_KEYRING struct keyring ring = {0};

    return keyring_load(exchange->gateway->signer, &ring, err) &&
           key_write_public(keyring_newest(&ring, KEY_P256), &exchange->response.body, err) &&
           respond_bytes(&exchange->response, 200, PEM_TYPE, SLICE(""), err);
}

bool keys_all(struct exchange *exchange, struct error *err)
{
    AUTO_KEYRING struct keyring ring = {0};

    return keyring_load(exchange->gateway->signer, &ring, err) &&
           keyring_write_public(&ring, &exchange->response.body, err) &&
           respond_bytes(&exchange->response, 200, PEM_TYPE, SLICE(""), err);
}

static bool send_receipt(struct exchange *exchange, unsigned readers, struct error *err)
{
    AUTO_JOB_RECORD struct job_record job_record = {0};
    AUTO_PROVEN struct proven proven = {0};
    json_t *receipt;

    if (!job_record_open(exchange->gateway->store, &exchange->caller, exchange->params[0], readers,
                         &job_record, err) ||
        !receipt_fetch(exchange->gateway, job_record.job, &receipt, &proven, err))
        return false;
    if (exchange->is_browser)
        response_header(&exchange->response, "Content-Disposition",
                        "attachment; filename=\"receipt.json\"");
    return respond_json(&exchange->response, 200, receipt, err);
}

bool receipts_of_release(struct exchange *exchange, struct error *err)
{
    return send_receipt(exchange, ROLE_REVIEWER | ROLE_AUDITOR, err);
}

bool receipts_of_job(struct exchange *exchange, struct error *err)
{
    return send_receipt(exchange, ROLE_REQUESTER | ROLE_OWNER | ROLE_AUDITOR, err);
}
