#pragma once

#include <map>
#include <string>

// A line on each command and system variable.
namespace mload::lsp {

inline const std::map<std::string, std::string>& command_help() {
  static const std::map<std::string, std::string> help{
      {"ACCEPT", ".ACCEPT names FROM FILE f | ENV VAR v; sets variables from a file's first line, or the environment"},
      {"BEGIN", ".BEGIN [IMPORT | DELETE] MLOAD TABLES t, ...; opens a task"},
      {"DATEFORM", ".DATEFORM ANSIDATE | INTEGERDATE; chooses how dates are spelt by default"},
      {"DISPLAY", ".DISPLAY 'text' TO FILE f; writes a line"},
      {"DML", ".DML LABEL name [options]; names the INSERT, UPDATE and DELETE statements that follow"},
      {"ELSE", ".ELSE; begins the other branch of an IF"},
      {"END", ".END MLOAD; runs the task, in one transaction"},
      {"ENDIF", ".ENDIF; closes an IF"},
      {"FIELD", ".FIELD name start|* type [NULLIF condition]; adds a field to the layout"},
      {"FILLER", ".FILLER name start|* type; adds a field that only conditions can read"},
      {"IF", ".IF condition THEN; runs what follows only if the condition holds"},
      {"IMPORT", ".IMPORT INFILE f FORMAT x LAYOUT l APPLY label [WHERE condition]; reads a file"},
      {"LAYOUT", ".LAYOUT name [INDICATORS]; names the fields that follow"},
      {"LOGOFF", ".LOGOFF [code]; ends the job, with the higher of this code and any before it"},
      {"LOGON", ".LOGON tdpid/user,password; chooses the database, through SERVER.tdpid in mloadcfg.dat"},
      {"LOGTABLE", ".LOGTABLE name; names the table that lets the job restart"},
      {"PAUSE", ".PAUSE ACQUISITION; keeps the inputs so far, and stops until this is removed"},
      {"ROUTE", ".ROUTE MESSAGES TO FILE f; sends the listing to a file"},
      {"RUN", ".RUN FILE f; runs another script here"},
      {"SET", ".SET name TO expression; sets a variable"},
      {"SYSTEM", ".SYSTEM 'command'; runs a shell command, and sets &SYSRC"},
      {"TABLE", ".TABLE name; adds a field for each of a table's columns"}};
  return help;
}

inline const std::map<std::string, std::string>& variable_help() {
  static const std::map<std::string, std::string> help{
      {"SYSAPLYCNT", "APPLY conditions that held in the last task"},
      {"SYSDATE", "The day that the job began; SYSDATE4 has four digits for the year"},
      {"SYSDAY", "The weekday that the job began"},
      {"SYSDELCNT", "Rows that the last task deleted; a number after the name picks the target"},
      {"SYSETCNT", "Rows that the last task put in ET; a number after the name picks the target"},
      {"SYSINSCNT", "Rows that the last task inserted; a number after the name picks the target"},
      {"SYSNOAPLYCNT", "Records of the last task that no APPLY selected"},
      {"SYSOS", "The operating system"},
      {"SYSRC", "The code of the last SQL statement or SYSTEM command"},
      {"SYSRCDCNT", "Records that the last task read"},
      {"SYSRJCTCNT", "Malformed records that the last task skipped"},
      {"SYSTIME", "The time that the job began"},
      {"SYSUPDCNT", "Rows that the last task updated; a number after the name picks the target"},
      {"SYSUSER", "The user that runs the process"},
      {"SYSUVCNT", "Rows that the last task put in UV; a number after the name picks the target"}};
  return help;
}

}  // namespace mload::lsp
