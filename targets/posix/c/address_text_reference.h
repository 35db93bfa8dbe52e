// Plain readings of Internet addresses. Each returns whether the text is one, and stores it in network order.
#pragma once

#include <arpa/inet.h>

#include "integer_reference.h"

static inline bool read_dotted_decimal(const char* text, unsigned char* address) {
  for (int part = 0; part < 4; part++) {
    int digits = 0, value = 0;
    for (; digits < 3 && digit_value(*text) < 10; digits++) value = value * 10 + digit_value(*text++);
    if (digits == 0 || value > 255 || *text++ != (part < 3 ? '.' : 0)) return false;
    address[part] = (unsigned char)value;
  }
  return true;
}

static inline bool read_colon_hexadecimal(const char* text, unsigned char* address) {
  unsigned char bytes[20];
  long size = 0, gap = -1;
  if (text[0] == ':' && text[1] == ':') {
    gap = 0;
    text += 2;
  }
  while (*text != 0 || gap != size) {
    if (size >= 16) return false;
    if (read_dotted_decimal(text, bytes + size)) {
      size += 4;
      break;
    }
    int digits = 0, value = 0;
    for (; digits < 4 && digit_value(*text) < 16; digits++) value = value * 16 + digit_value(*text++);
    if (digits == 0) return false;
    bytes[size++] = (unsigned char)(value >> 8);
    bytes[size++] = (unsigned char)value;
    if (*text == 0) break;
    if (*text++ != ':') return false;
    if (*text == ':' && gap < 0) {
      gap = size;
      text++;
    }
  }
  if (gap < 0 ? size != 16 : size >= 16) return false;
  memset(address, 0, 16);
  for (long i = 0; i < size; i++) address[i < gap ? i : 16 - size + i] = bytes[i];
  return true;
}

static inline size_t address_size(int family) { return family == AF_INET ? 4 : family == AF_INET6 ? 16 : 0; }

// Whether the text is an address of the family, and that one if `address` is given.
static inline bool spells_address(const char* text, int family, const void* address) {
  unsigned char read[16];
  return (family == AF_INET ? read_dotted_decimal(text, read) : read_colon_hexadecimal(text, read)) &&
         (address == NULL || same_bytes(read, address, address_size(family)));
}

static inline bool has_padded_decimal(const char* text) {
  for (const char* at = text; *at != 0; at++) {
    if ((at == text || at[-1] == '.') && at[0] == '0' && digit_value(at[1]) < 10) return true;
  }
  return false;
}

static inline size_t address_text_length(int family, const void* address) {
  char text[INET6_ADDRSTRLEN] = "";
  inet_ntop(family, address, text, sizeof text);
  return strlen(text);
}

// One to four numbers as C writes them, of which the last fills the rest. In host order, or -1.
static inline long dotted_numbers(const char* text) {
  long address = 0;
  for (int bits_left = 32; bits_left > 0 && digit_value(*text) < 10; bits_left -= 8) {
    struct read_integer number = read_integer(text, 0, 1);
    text += number.end;
    if (*text == 0) return number.value >> bits_left == 0 ? address | (long)number.value : -1;
    if (*text++ != '.' || number.value > 255) return -1;
    address |= (long)number.value << (bits_left - 8);
  }
  return -1;
}

// Libraries have long let white space end an address.
static inline bool has_inner_space(const char* text) {
  return *text != 0 && text[1 + strcspn(text + 1, " \t\n\v\f\r")] != 0;
}

static inline bool spells_ipv4(const char* text, uint32_t address) {
  return spells_address(text, AF_INET, &address);
}
