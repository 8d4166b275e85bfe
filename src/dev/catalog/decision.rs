//! A value that depends on tests of a module's inputs, as a reduced and ordered decision tree.

/// Tests that the format cannot state come last, so that they never hide one that it can.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    Is {
        subject: String,
        state: String,
    },
    /// Equal numbers are one test.
    Maybe(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decision<T> {
    Leaf(T),
    /// The outcome if the test holds, and if it does not.
    Branch(Test, Box<[Decision<T>; 2]>),
}

impl<T: Clone + PartialEq> Decision<T> {
    fn branch(test: &Test, yes: Self, no: Self) -> Self {
        if yes == no { yes } else { Self::Branch(test.clone(), Box::new([yes, no])) }
    }

    fn first_test(&self) -> Option<&Test> {
        match self {
            Self::Leaf(_) => None,
            Self::Branch(test, _) => Some(test),
        }
    }

    fn given(&self, test: &Test, holds: bool) -> &Self {
        match self {
            Self::Branch(own, outcomes) if own == test => &outcomes[usize::from(!holds)],
            _ => self,
        }
    }

    pub fn zip<U: Clone + PartialEq, V: Clone + PartialEq>(
        &self,
        other: &Decision<U>,
        join: &impl Fn(&T, &U) -> V,
    ) -> Decision<V> {
        if let (Self::Leaf(own), Decision::Leaf(other)) = (self, other) {
            return Decision::Leaf(join(own, other));
        }

        let tests = self.first_test().into_iter().chain(other.first_test());
        let test = tests.min().expect("one of the two is a branch");
        let outcome = |holds| self.given(test, holds).zip(other.given(test, holds), join);
        Decision::branch(test, outcome(true), outcome(false))
    }

    pub fn map<U: Clone + PartialEq>(&self, change: impl Fn(&T) -> U) -> Decision<U> {
        self.zip(&Decision::Leaf(()), &|leaf, ()| change(leaf))
    }

    pub fn and_then<U: Clone + PartialEq>(&self, next: &impl Fn(&T) -> Decision<U>) -> Decision<U> {
        match self {
            Self::Leaf(leaf) => next(leaf),
            Self::Branch(test, outcomes) => Decision::from(test.clone())
                .choose(&outcomes[0].and_then(next), &outcomes[1].and_then(next)),
        }
    }

    pub fn leaves(&self) -> Vec<&T> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            Self::Branch(_, outcomes) => outcomes.iter().flat_map(Self::leaves).collect(),
        }
    }
}

impl From<Test> for Decision<bool> {
    fn from(test: Test) -> Self {
        Self::branch(&test, Self::Leaf(true), Self::Leaf(false))
    }
}

impl Decision<bool> {
    pub fn is(subject: &str, state: &str) -> Self {
        Test::Is { subject: subject.into(), state: state.into() }.into()
    }

    pub fn choose<T: Clone + PartialEq>(&self, yes: &Decision<T>, no: &Decision<T>) -> Decision<T> {
        let taken = self.zip(yes, &|holds, yes| if *holds { Some(yes.clone()) } else { None });
        taken.zip(no, &|taken, no| taken.as_ref().unwrap_or(no).clone())
    }

    /// The statement as a line of the catalogue, unless it never holds.
    pub fn line(&self, statement: &str) -> Option<String> {
        match self {
            Self::Leaf(true) => Some(statement.into()),
            Self::Leaf(false) => None,
            Self::Branch(..) => {
                let ways: Vec<String> =
                    self.ways().iter().map(|tests| tests.join(" and ")).collect();
                Some(format!("{statement} if {}", ways.join(" or ")))
            }
        }
    }

    /// The lists of tests of which any one makes it hold. Those with a `maybe` come last.
    fn ways(&self) -> Vec<Vec<String>> {
        let (subject, state, outcomes) = match self {
            Self::Leaf(true) => return vec![Vec::new()],
            Self::Leaf(false) => return Vec::new(),
            Self::Branch(Test::Maybe(_), _) => return vec![vec!["maybe".into()]],
            Self::Branch(Test::Is { subject, state }, outcomes) => (subject, state, outcomes),
        };
        let [yes, no] = outcomes.each_ref().map(Self::ways);

        let mut ways: Vec<Vec<String>> = Vec::new();
        for (own, opposite, not) in [(&yes, &no, ""), (&no, &yes, "not ")] {
            for rest in own {
                let mut way = rest.clone();
                // The test is idle where the opposite outcome holds as well.
                if !opposite.iter().any(|other| other.is_empty() || other == rest) {
                    way.insert(0, format!("{subject} is {not}{state}"));
                }
                if !ways.contains(&way) {
                    ways.push(way);
                }
            }
        }

        ways.sort_by_key(|way| way.last().is_some_and(|test| test == "maybe"));
        ways
    }
}

impl Decision<Vec<String>> {
    /// One line for each statement of any outcome, in their order, with the condition under which
    /// it is made.
    pub fn lines(&self) -> Vec<String> {
        let mut all: Vec<&String> = Vec::new();
        for statements in self.leaves() {
            let mut next = 0;
            for statement in statements {
                match all.iter().position(|known| *known == statement) {
                    Some(position) => next = position + 1,
                    None => {
                        all.insert(next, statement);
                        next += 1;
                    }
                }
            }
        }

        all.into_iter()
            .filter_map(|one| self.map(|statements| statements.contains(one)).line(one))
            .collect()
    }
}
