//! From a period to the least one.

/// The least period that divides `period`, given a test for its divisors.
pub fn least_divisor<E>(
    mut period: u64,
    mut is_period: impl FnMut(u64) -> Result<bool, E>,
) -> Result<u64, E> {
    let mut unfactored = period;
    let mut prime = 2;
    while unfactored > 1 {
        if prime > unfactored / prime {
            prime = unfactored;
        }
        let mut may_divide = true;
        while unfactored.is_multiple_of(prime) {
            unfactored /= prime;
            may_divide = may_divide && is_period(period / prime)?;
            period /= if may_divide { prime } else { 1 };
        }
        prime += 1;
    }
    Ok(period)
}
