#pragma once

#include <libpq-fe.h>

#include <memory>

namespace mload {

// The functions of libpq, which is loaded only for a job that needs it: with its TLS, Kerberos and LDAP libraries, it
// takes longer to load than a small job takes to run. Throws JobError if it is not installed.
class Libpq {
  static void* find(const char* name);

 public:
  using Connection = std::unique_ptr<PGconn, decltype(&::PQfinish)>;
  using Result = std::unique_ptr<PGresult, decltype(&::PQclear)>;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration
#define MLOAD_FUNCTION(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(#name))
  MLOAD_FUNCTION(PQclear);
  MLOAD_FUNCTION(PQcmdTuples);
  MLOAD_FUNCTION(PQconnectdbParams);
  MLOAD_FUNCTION(PQconnectionNeedsPassword);
  MLOAD_FUNCTION(PQconnectionUsedPassword);
  MLOAD_FUNCTION(PQconninfoFree);
  MLOAD_FUNCTION(PQconninfoParse);
  MLOAD_FUNCTION(PQconsumeInput);
  MLOAD_FUNCTION(PQdb);
  MLOAD_FUNCTION(PQenterPipelineMode);
  MLOAD_FUNCTION(PQerrorMessage);
  MLOAD_FUNCTION(PQexitPipelineMode);
  MLOAD_FUNCTION(PQfinish);
  MLOAD_FUNCTION(PQgetResult);
  MLOAD_FUNCTION(PQgetisnull);
  MLOAD_FUNCTION(PQgetlength);
  MLOAD_FUNCTION(PQgetvalue);
  MLOAD_FUNCTION(PQhost);
  MLOAD_FUNCTION(PQisBusy);
  MLOAD_FUNCTION(PQntuples);
  MLOAD_FUNCTION(PQpipelineSync);
  MLOAD_FUNCTION(PQport);
  MLOAD_FUNCTION(PQputCopyData);
  MLOAD_FUNCTION(PQputCopyEnd);
  MLOAD_FUNCTION(PQrequestCancel);
  MLOAD_FUNCTION(PQresultErrorField);
  MLOAD_FUNCTION(PQresultStatus);
  MLOAD_FUNCTION(PQsendPrepare);
  MLOAD_FUNCTION(PQsendQuery);
  MLOAD_FUNCTION(PQsendQueryParams);
  MLOAD_FUNCTION(PQsendQueryPrepared);
  MLOAD_FUNCTION(PQserverVersion);
  MLOAD_FUNCTION(PQsetNoticeProcessor);
  MLOAD_FUNCTION(PQsetSingleRowMode);
  MLOAD_FUNCTION(PQsocket);
  MLOAD_FUNCTION(PQstatus);
  MLOAD_FUNCTION(PQtransactionStatus);
  MLOAD_FUNCTION(PQuser);
#undef MLOAD_FUNCTION
};

}  // namespace mload
