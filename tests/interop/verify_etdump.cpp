// SPDX-License-Identifier: MIT
//
// Exits 0 if the official verifier accepts the file. inspector.py builds this against the schema
// that the executorch package ships.
#include <cstdio>
#include <vector>

#include "etdump_schema_flatcc_generated.h"

int main(int count, char** arguments) {
  std::FILE* file = count == 2 ? std::fopen(arguments[1], "rb") : nullptr;
  if (file == nullptr) return 2;
  std::vector<uint8_t> bytes;
  for (int byte = 0; (byte = std::getc(file)) != EOF;) bytes.push_back(static_cast<uint8_t>(byte));
  std::fclose(file);
  flatbuffers::Verifier verifier(bytes.data(), bytes.size(), 64, UINT32_MAX);
  return etdump::VerifySizePrefixedETDumpBuffer(verifier) ? 0 : 1;
}
