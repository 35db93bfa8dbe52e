// A plain reference for one conversion of the printf family, and checks of what a call has printed.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../../../typevalues/c/floating.h"
#include "../../../typevalues/c/print_jobs.h"
#include "stream_effects.h"

// The specification that the call was given.
struct directive {
  const char *flags, *modifier;
  int width, precision, conversion;
  char narrow[24];
  wchar_t wide[24];
} directive;

static inline char* append_text(char* end, const char* text) {
  return (char*)memcpy(end, text, strlen(text) + 1) + strlen(text);
}

static inline char* append_copies(char* end, char byte, long count) {
  return count > 0 ? (char*)memset(end, byte, (size_t)count) + count : end;
}

static inline char* append_number(char* end, uint64_t number, unsigned base, long least_digits) {
  long digits = 0;
  for (uint64_t rest = number; rest != 0; rest /= base) digits++;
  end = append_copies(end, '0', least_digits - digits) + digits;
  for (char* digit = end; number != 0; number /= base) *--digit = "0123456789abcdef"[number % base];
  return end;
}

static inline const struct directive* directive_of(const char* flags, int width, int precision,
                                                   const char* modifier, int conversion) {
  directive = (struct directive){flags, modifier, width, precision, conversion, "%", {0}};
  char* end = append_number(append_text(directive.narrow + 1, flags), (uint64_t)width, 10, 0);
  if (precision >= 0) end = append_number(append_text(end, "."), (uint64_t)precision, 10, 0);
  *append_text(end, modifier) = (char)conversion;
  for (size_t i = 0; directive.narrow[i] != '\0'; i++) directive.wide[i] = (unsigned char)directive.narrow[i];
  return &directive;
}

static inline bool has_print_flag(char flag) { return strchr(directive.flags, flag) != NULL; }

static inline long printed_unit(const void* buffer, bool wide, long index) {
  return wide ? (long)((const wchar_t*)buffer)[index] : ((const unsigned char*)buffer)[index];
}

// Whether the buffer holds `prefix` and `body`, padded as the directive says, and `result` is their length.
static inline bool holds_field(const void* buffer, bool wide, long result, const char* prefix,
                               const char* body, long length, bool zeros) {
  char field[1024], *end = field;
  long padding = directive.width - (long)strlen(prefix) - length;
  bool left = has_print_flag('-'), upper = directive.conversion < 'a';
  zeros = zeros && has_print_flag('0') && !left;
  end = append_copies(append_text(append_copies(end, ' ', left || zeros ? 0 : padding), prefix), '0',
                      zeros ? padding : 0);
  end = append_copies((char*)memcpy(end, body, (size_t)length) + length, ' ', left ? padding : 0);
  *end = '\0';
  for (char* byte = field; upper && byte < end; byte++)
    *byte = (char)(*byte >= 'a' ? *byte - 'a' + 'A' : *byte);
  for (long i = 0; i <= end - field; i++) {
    if (printed_unit(buffer, wide, i) != (unsigned char)field[i]) return false;
  }
  return result == end - field;
}

static inline const char* sign_prefix(bool negative) {
  return negative ? "-" : has_print_flag('+') ? "+" : has_print_flag(' ') ? " " : "";
}

static inline bool holds_integer(const void* buffer, bool wide, long result, long long value) {
  int conversion = directive.conversion, unused_bits = 64 - 8 * (int)modifier_size(directive.modifier);
  bool is_signed = conversion == 'd' || conversion == 'i';
  unsigned base = is_signed || conversion == 'u' ? 10 : conversion == 'o' ? 8 : 16;
  uint64_t at_top = (uint64_t)value << unused_bits;
  bool negative = is_signed && (int64_t)at_top < 0;
  uint64_t magnitude = (negative ? -at_top : at_top) >> unused_bits;
  char digits[512] = "",
       *end = append_number(digits, magnitude, base, directive.precision < 0 ? 1 : directive.precision);
  const char* prefix = is_signed ? sign_prefix(negative) : "";
  if (has_print_flag('#') && base == 8 && digits[0] != '0') prefix = "0";
  if (has_print_flag('#') && base == 16 && magnitude != 0) prefix = "0x";
  return holds_field(buffer, wide, result, prefix, digits, end - digits, directive.precision < 0);
}

// The number 0.DIGITS times 10 to the power `point`, for anything in the range of a double.
struct decimal {
  char digits[900];
  long length, point;
};

static inline void expand_exactly(struct decimal* decimal, long double x) {
  enum { BILLION = 1000000000 };
  uint32_t limbs[100];
  long count = 0, exponent = 0;
  for (; x < 1 && x > 0; exponent -= 8) x *= 0x1p8L;
  for (; !is_whole_number(x); exponent -= 8) x *= 0x1p8L;
  for (; x >= 0x1p121L; exponent += 8) x /= 0x1p8L;
  for (unsigned __int128 rest = (unsigned __int128)x; rest != 0; rest /= BILLION)
    limbs[count++] = (uint32_t)(rest % BILLION);
  // Dividing by 2 is multiplying by 5 and moving the point.
  for (long steps = (exponent < 0 ? -exponent : exponent) / 8; steps > 0; steps--) {
    uint64_t carry = 0;
    for (long i = 0; i < count; i++, carry /= BILLION) {
      carry += (uint64_t)limbs[i] * (exponent < 0 ? 390625 : 256);
      limbs[i] = (uint32_t)(carry % BILLION);
    }
    if (carry != 0) limbs[count++] = (uint32_t)carry;
  }
  char* end = decimal->digits;
  for (long i = count - 1; i >= 0; i--) end = append_number(end, limbs[i], 10, i == count - 1 ? 0 : 9);
  decimal->length = end - decimal->digits;
  decimal->point = count == 0 ? 1 : decimal->length + (exponent < 0 ? exponent : 0);
  while (decimal->length > 0 && decimal->digits[decimal->length - 1] == '0') decimal->length--;
}

static inline char digit_of(const struct decimal* decimal, long index) {
  return (char)(index >= 0 && index < decimal->length ? decimal->digits[index] : '0');
}

// Keeps the first `kept` digits. `direction` is that of the type `rounding`.
static inline void round_decimal(struct decimal* decimal, long kept, int direction, bool negative) {
  if (kept >= decimal->length || decimal->length == 0) return;
  char next = digit_of(decimal, kept);
  bool past_half =
      next > '5' || (next == '5' && (decimal->length > kept + 1 || digit_of(decimal, kept - 1) % 2 != 0));
  bool away = direction == 0 ? past_half : direction == (negative ? 3 : 2);
  while (kept > 0 && decimal->digits[kept - 1] == (away ? '9' : '0')) kept--;
  decimal->length = kept > 0 ? kept : away;
  if (away && kept > 0) decimal->digits[kept - 1]++;
  if (away && kept <= 0) {
    decimal->digits[0] = '1';
    decimal->point += 1 - kept;
  }
}

static inline bool holds_real(const void* buffer, bool wide, long result, long double x, int direction) {
  bool negative = __builtin_signbit(x) != 0;
  if (!__builtin_isfinite(x))
    return holds_field(buffer, wide, result, sign_prefix(negative), __builtin_isnan(x) ? "nan" : "inf", 3,
                       false);
  struct decimal decimal;
  int style = directive.conversion | 0x20;
  long places = directive.precision < 0 ? 6 : directive.precision, significant = (long)max(places, 1);
  expand_exactly(&decimal, __builtin_fabsl(x));
  round_decimal(&decimal,
                style == 'f'   ? decimal.point + places
                : style == 'e' ? places + 1
                               : significant,
                direction, negative);
  long exponent = decimal.point - 1;
  bool scientific = style == 'e' || (style == 'g' && (exponent < -4 || exponent >= significant));
  long point = scientific ? 1 : decimal.point;
  if (style == 'g') places = has_print_flag('#') ? significant - point : (long)max(0, decimal.length - point);

  char body[800], *end = append_copies(body, '0', point <= 0);
  for (long i = 0; i < point; i++) *end++ = digit_of(&decimal, i);
  end = append_copies(end, '.', places > 0 || has_print_flag('#'));
  for (long i = point; i < point + places; i++) *end++ = digit_of(&decimal, i);
  if (scientific)
    end = append_number(append_text(end, exponent < 0 ? "e-" : "e+"), (uint64_t)max(exponent, -exponent), 10,
                        2);
  return holds_field(buffer, wide, result, sign_prefix(negative), body, end - body, true);
}

static inline bool holds_byte_string(const void* buffer, bool wide, long result, const char* text) {
  size_t length = strnlen(text, directive.precision < 0 ? SIZE_MAX : (size_t)directive.precision);
  return holds_field(buffer, wide, result, "", text, (long)length, false);
}

// The precision counts bytes, but never splits a character.
static inline bool holds_encoded_string(const void* buffer, long result, const wchar_t* text) {
  char bytes[600];
  long length = 0;
  for (; length != directive.precision && *text != 0; text++) {
    long longer = length + encode_utf8(bytes + length, (uint32_t)*text);
    if (directive.precision >= 0 && longer > directive.precision) break;
    length = longer;
  }
  return holds_field(buffer, false, result, "", bytes, length, false);
}

static inline bool holds_wide_string(const wchar_t* buffer, long result, const wchar_t* text) {
  long length =
      (long)wide_length_within(text, directive.precision < 0 ? SIZE_MAX : (size_t)directive.precision);
  long total = (long)max(length, directive.width), start = has_print_flag('-') ? 0 : total - length;
  for (long i = 0; i < total; i++) {
    if (buffer[i] != (i >= start && i < start + length ? text[i - start] : L' ')) return false;
  }
  return result == total && buffer[total] == 0;
}

static inline const char* utf8_of(const wchar_t* text) {
  char *bytes = guarded(4 * wide_length(text) + 1), *end = bytes;
  while (*text != 0) end += encode_utf8(end, (uint32_t)*text++);
  return bytes;
}

// Whether the buffer holds the first `count` characters of the answer, and a terminator.
static inline bool holds_answer(const void* buffer, bool wide, const struct print_job* job, long count) {
  if (!wide) return same_bytes(buffer, job->answer, (size_t)count) && printed_unit(buffer, false, count) == 0;
  for (long i = 0; i < count; i++) {
    if (printed_unit(buffer, true, i) != job->answer[i]) return false;
  }
  return printed_unit(buffer, true, count) == 0;
}

static inline bool has_counted(const struct print_job* job) {
  if (job->counter_size == 1) return *(const signed char*)job->pointer == job->integer;
  if (job->counter_size == sizeof(int)) return *(const int*)job->pointer == job->integer;
  return job->counter_size == 0 || *(const long long*)job->pointer == job->integer;
}
