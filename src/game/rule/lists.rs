//! The divisors and the digits of a number.

use num_integer::Integer;
use primal_check::miller_rabin;

/// Factors up to here are found by division, which is all that a number below its square needs.
const LARGEST_TRIED: u64 = 1 << 12;

/// Lists the decimal digits of the absolute value, as they are written.
pub fn digits(number: i64, list: &mut Vec<i64>) {
    let mut buffer = itoa::Buffer::new();
    list.extend(buffer.format(number.unsigned_abs()).bytes().map(|digit| i64::from(digit - b'0')));
}

/// Lists the positive divisors, ascending, in an empty list. A number below 1 has none.
pub fn divisors(number: i64, list: &mut Vec<i64>) {
    let Ok(mut rest @ 1..) = u64::try_from(number) else { return };
    list.push(1);
    let mut tried = 1;
    while rest > 1 {
        let prime = prime_factor(rest, &mut tried);
        let without_prime = list.len();
        while rest.is_multiple_of(prime) {
            rest /= prime;
            for index in list.len() - without_prime..list.len() {
                list.push(list[index] * prime as i64);
            }
        }
    }
    list.sort_unstable();
}

/// A prime factor of a number that has none up to `tried`, which is kept up to date.
fn prime_factor(mut number: u64, tried: &mut u64) -> u64 {
    while *tried < LARGEST_TRIED {
        *tried += if *tried < 3 { 1 } else { 2 };
        if *tried * *tried > number {
            return number;
        }
        if number.is_multiple_of(*tried) {
            return *tried;
        }
    }
    while !miller_rabin(number) {
        number = proper_factor(number);
    }
    number
}

/// Pollard's rho method, for an odd composite number.
fn proper_factor(number: u64) -> u64 {
    let mut offset = 0;
    loop {
        offset += 1;
        let next = |x: u64| ((u128::from(x) * u128::from(x) + offset) % u128::from(number)) as u64;
        let mut slow = 2;
        let mut fast = next(slow);
        while slow.abs_diff(fast).gcd(&number) == 1 {
            slow = next(slow);
            fast = next(next(fast));
        }
        if slow != fast {
            return slow.abs_diff(fast).gcd(&number);
        }
    }
}
