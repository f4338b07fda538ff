//! An ordered set of small numbers.

/// A set of server numbers that finds the next member in a few steps, however sparse it is.
#[derive(Clone, Debug, Default)]
pub struct ServerSet {
    /// A bit for each server.
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
    count: u32,
}

impl ServerSet {
    /// Adds a server, unless it is a member.
    #[inline]
    pub fn insert(&mut self, server: u32) {
        let word = server as usize / 64;
        if word >= self.words.len() {
            self.grow(word);
        }
        self.count += u32::from(self.words[word] & bit(server as usize) == 0);
        self.words[word] |= bit(server as usize);
        self.summary[word / 64] |= bit(word);
    }

    /// Removes a server, if it is a member.
    #[inline]
    pub fn remove(&mut self, server: u32) {
        let word = server as usize / 64;
        if let Some(bits) = self.words.get_mut(word) {
            self.count -= u32::from(*bits & bit(server as usize) != 0);
            *bits &= !bit(server as usize);
            self.summary[word / 64] &= !(u64::from(*bits == 0) << (word % 64));
        }
    }

    /// How many members it has.
    #[inline]
    pub fn len(&self) -> u32 {
        self.count
    }

    /// Whether it has no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The lowest member that is at least `from`.
    #[inline]
    pub fn first_from(&self, from: u32) -> Option<u32> {
        let mut word = from as usize / 64;
        let mut bits = self.words.get(word)? & (u64::MAX << (from % 64));
        if bits == 0 {
            word = self.first_word_from(word + 1)?;
            bits = self.words[word];
        }
        Some(word as u32 * 64 + bits.trailing_zeros())
    }

    /// The members, lowest first.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let (mut word, mut next_word, mut bits) = (0, 0, 0);
        (0..self.count).map_while(move |_| {
            if bits == 0 {
                word = self.first_word_from(next_word)?;
                (bits, next_word) = (self.words[word], word + 1);
            }
            let server = word as u32 * 64 + u64::trailing_zeros(bits);
            bits &= bits - 1;
            Some(server)
        })
    }

    #[inline]
    fn first_word_from(&self, word: usize) -> Option<usize> {
        let mut group = word / 64;
        let mut bits = self.summary.get(group)? & (u64::MAX << (word % 64));
        while bits == 0 {
            group += 1;
            bits = *self.summary.get(group)?;
        }
        Some(group * 64 + bits.trailing_zeros() as usize)
    }

    #[cold]
    fn grow(&mut self, word: usize) {
        self.words.resize(word + 1, 0);
        self.summary.resize(word / 64 + 1, 0);
    }
}

#[inline]
fn bit(index: usize) -> u64 {
    1 << (index % 64)
}
