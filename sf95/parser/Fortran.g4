// One statement of Fortran, as source/classify.h leaves it: in lower case, without its label and construct
// name, with each character literal replaced by its number, and with @ before an assignment. No word is
// reserved, and that mark keeps every decision here within a few tokens.
grammar Fortran;

statement : (heading | typed | specification | opening | branch | ending | action) EOF ;

// Program units, and what else has a body of declarations

heading
  : word=('program' | 'module') name
  | word='blockdata' name?
  | word='contains'
  | 'abstract'? word='interface' name?
  | word='type' (',' attribute)* '::'? name
  | prefix* word=('subroutine' | 'entry') name arguments? suffix*
  | prefix+ typeSpec function
  | function
  ;
function : prefix* 'function' name length? arguments suffix* ;
prefix : 'recursive' | 'pure' | 'impure' | 'elemental' ;
suffix : 'result' '(' name ')' | 'bind' arguments ;
ending : 'end' (what=name name? arguments?)? ;

// Declarations

typed : typeSpec (function | (',' attribute)* ','? '::'? entity (',' entity)*) ;
typeSpec
  : word=('integer' | 'real' | 'logical' | 'character' | 'complex') (arguments | length)?
  | 'double' word=('precision' | 'complex')
  | word='byte'
  | word='type' '(' name ')'
  ;
length : '*' (INTEGER | '(' bound ')') ;
attribute
  : word=('allocatable' | 'external' | 'intrinsic' | 'optional' | 'parameter' | 'pointer' | 'private' | 'public'
         | 'save' | 'target' | 'value' | 'volatile' | 'protected' | 'contiguous' | 'sequence' | 'import')
  | word='intent' '(' name name? ')'
  | word=('dimension' | 'bind') arguments
  ;
entity : name arguments? length? (sign=('=' | '=>') expression | dataValues)? ;

specification
  : word='use' (',' nature=name)? '::'? module=name (',' (only='only' ':')? (rename (',' rename)*)?)?
  | word='implicit' ('none' arguments? | letters (',' letters)*)
  | word='parameter' '(' entity (',' entity)* ')'
  | word='dimension' '::'? entity (',' entity)*
  | 'module'? word='procedure' arguments? (',' attribute)* '::'? entity (',' entity)*
  | attribute '::'? (named (',' named)*)?
  | word='data' dataSet (','? dataSet)*
  | word=('common' | 'namelist') (group | member) (','? group | ',' member)*
  | word='equivalence' arguments (',' arguments)*
  ;
rename : local=name ('=>' original=name)? ;
letters : typeSpec arguments? ;
named : name arguments? | '/' block=name '/' ;
group : ('/' name? '/' | '//') member ;
member : name arguments? ;
dataSet : primary (',' primary)* dataValues ;
dataValues : '/' dataValue (',' dataValue)* '/' ;
dataValue : (repeat=dataConstant '*')? sign=('+' | '-')? value=primary ;
dataConstant : literal | name ;

// Executable statements

opening
  : word='do' INTEGER? ','?
      (name '=' expression ',' expression (',' expression)? | 'while' '(' test=expression ')' | 'concurrent' arguments)?
  | word='select' 'case' '(' test=expression ')'
  | word='if' '(' test=expression ')' (then='then' | ('if' '(' sign=expression ')')? INTEGER ',' INTEGER ',' INTEGER | action)
  | word='block'
  ;
branch
  : word='else' ('if' '(' expression ')' 'then' | where='where' ('(' expression ')')?)? name?
  | word='case' ('default' | arguments) name?
  ;
action
  : word='@' primary sign=('=' | '=>') expression
  | word='call' primary
  | word=('where' | 'forall') arguments action?
  | word=('exit' | 'cycle') name?
  | word='go' 'to' (INTEGER | arguments ','? expression | name (','? arguments)?)
  | word='assign' INTEGER 'to' name
  | word='continue'
  | (word=('stop' | 'pause' | 'return') | word='error' 'stop') expression?
  | word=('allocate' | 'deallocate' | 'nullify') arguments
  | word=('write' | 'read' | 'inquire') arguments ','? items?
  | word='read' (star='*' | primary) (',' items)?
  | word='print' bound (',' items)?
  | word=('open' | 'close' | 'rewind' | 'backspace' | 'endfile' | 'flush') (arguments | expression)
  ;

// Expressions. A sign binds tighter than * and /, which changes no value and gives a / -b * c its usual meaning.

expression
  : primary
  | op=DEFINED right=expression
  | <assoc=right> left=expression op='**' right=expression
  | op=('+' | '-') right=expression
  | left=expression op=('*' | '/') right=expression
  | left=expression op=('+' | '-') right=expression
  | left=expression op='//' right=expression
  | left=expression op=RELATION right=expression
  | op='.not.' right=expression
  | left=expression op='.and.' right=expression
  | left=expression op='.or.' right=expression
  | left=expression op=('.eqv.' | '.neqv.' | '.xor.') right=expression
  | left=expression op=DEFINED right=expression
  ;
primary
  : (literal | name) selector*
  | open='(' item (',' item)* ')'
  | open='(/' (typeSpec '::' items? | items) '/)'
  | open='[' (typeSpec '::' items? | items) ']'
  ;
selector : arguments | '%' name ;
literal : INTEGER | REAL | LOGICAL | TEXT | BOZ ;
items : expression (',' expression)* ;
item : (name '=')? expression ;

arguments : '(' (argument (',' argument)*)? ')' ;
argument : (name '=')? (bound range? | range) | ('*' | '&') label=INTEGER ;
range : ':' bound? (':' step=expression)? | '::' step=expression ;
bound : expression | '*' ;

name
  : NAME | GENERIC | 'abstract' | 'allocatable' | 'allocate' | 'assign' | 'backspace' | 'bind' | 'block'
  | 'blockdata' | 'byte' | 'call' | 'case' | 'character' | 'close' | 'common' | 'complex' | 'concurrent'
  | 'contains' | 'contiguous' | 'continue' | 'cycle' | 'data' | 'deallocate' | 'default' | 'dimension' | 'do'
  | 'double' | 'elemental' | 'else' | 'end' | 'endfile' | 'entry' | 'equivalence' | 'error' | 'exit'
  | 'external' | 'flush' | 'forall' | 'function' | 'go' | 'if' | 'implicit' | 'import' | 'impure' | 'inquire'
  | 'integer' | 'intent' | 'interface' | 'intrinsic' | 'logical' | 'module' | 'namelist' | 'none' | 'nullify'
  | 'only' | 'open' | 'optional' | 'parameter' | 'pause' | 'pointer' | 'precision' | 'print' | 'private'
  | 'procedure' | 'program' | 'protected' | 'public' | 'pure' | 'read' | 'real' | 'recursive' | 'result'
  | 'return' | 'rewind' | 'save' | 'select' | 'sequence' | 'stop' | 'subroutine' | 'target' | 'then' | 'to'
  | 'type' | 'use' | 'value' | 'volatile' | 'where' | 'while' | 'write'
  ;

RELATION : '==' | '/=' | '<' | '<=' | '>' | '>=' | '.eq.' | '.ne.' | '.lt.' | '.le.' | '.gt.' | '.ge.' ;
LOGICAL : ('.true.' | '.false.') KIND? ;
INTEGER : DIGITS KIND? ;
REAL : ((DIGITS '.' DIGITS? | '.' DIGITS) EXPONENT? | DIGITS EXPONENT) KIND? ;
TEXT : '"' DIGITS '"' ;
BOZ : [bozx] TEXT ;
GENERIC : ('operator' | 'assignment') ' '* '(' ' '* ([+*/=<>\-]+ | DEFINED) ' '* ')' ;
NAME : [a-z] [a-z0-9_$]* ;
DEFINED : '.' [a-z]+ '.' ;
BLANK : ' '+ -> skip ;
OTHER : . ;

fragment DIGITS : [0-9]+ ;
fragment EXPONENT : [edq] [+\-]? DIGITS ;
fragment KIND : '_' [a-z0-9_]+ ;
