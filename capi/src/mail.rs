//! What scripts send to the game, and what of their messages is lost.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ramus::Mail;

use crate::handle::{ramus_crowd, ramus_population, with_crowd, with_population};
use crate::lender::{Lender, Texts};
use crate::status::{Result, given, ramus_status};
use crate::value::{ramus_entity, ramus_value};

/// A message that a script has sent to an entity that is no agent. It and all that it points to last until the visitor
/// returns. Later releases may add members.
#[repr(C)]
pub struct ramus_mail {
    /// The sender's `self`.
    pub from: ramus_entity,
    pub to: ramus_entity,
    /// The message's name.
    pub message: *const c_char,
    /// One for each of its parameters.
    pub args: *const ramus_value,
    pub arg_count: usize,
}

/// Reads one message. The crowd or the population is in use meanwhile.
pub type ramus_mail_visitor = Option<unsafe extern "C" fn(user: *mut c_void, mail: &ramus_mail)>;

unsafe fn visit_mail<'a>(
    all: impl Iterator<Item = Mail<'a>>,
    (lender, texts): (&mut Lender, &mut Texts),
    visit: ramus_mail_visitor,
    user: *mut c_void,
) -> Result {
    let visit = given(visit, "visit")?;
    for mail in all {
        let args = lender.lend(texts, || mail.sources().map(|(_, ty, source)| (ty, source)));
        let (from, to, message) = (mail.from().0, mail.to().0, texts.keep(mail.name()));
        // SAFETY: the header's promise.
        unsafe { visit(user, &ramus_mail { from, to, message, args: args.values, arg_count: args.count }) };
    }
    Ok(())
}

/// Visits what the crowd's scripts sent in the last tick to entities that are no agents, in order. It is gone after the
/// next tick. `user` is handed to `visit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_mail(
    crowd: *mut ramus_crowd,
    visit: ramus_mail_visitor,
    user: *mut c_void,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| unsafe {
        visit_mail(inner.crowd.mail(), (&mut inner.side.lent.mail, &mut inner.side.host.texts), visit, user)
    })
}

/// As ramus_crowd_mail, for all crowds of a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_mail(
    population: *mut ramus_population,
    visit: ramus_mail_visitor,
    user: *mut c_void,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| unsafe {
        visit_mail(whole.population.mail(), (&mut whole.lent.mail, &mut whole.texts), visit, user)
    })
}

/// How many messages the crowd's scripts have sent that were lost, as when 256 already waited for one agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_crowd_lost_messages(
    crowd: *mut ramus_crowd,
    count: Option<&mut MaybeUninit<u64>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_crowd(unsafe { crowd.as_ref() }, |inner| {
        given(count, "count")?.write(inner.crowd.lost_messages());
        Ok(())
    })
}

/// As ramus_crowd_lost_messages, for all crowds of a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_population_lost_messages(
    population: *mut ramus_population,
    count: Option<&mut MaybeUninit<u64>>,
) -> ramus_status {
    // SAFETY: the header's promise.
    with_population(unsafe { population.as_ref() }, |whole| {
        given(count, "count")?.write(whole.population.lost_messages());
        Ok(())
    })
}
